// Each figure is drawn in its last frame; its slider redraws it in any other.
for (const figure of document.querySelectorAll("figure[data-steps]")) {
  const { marks, frames } = JSON.parse(figure.dataset.steps);
  const slider = figure.querySelector("input");
  const draw = () => {
    const step = Number(slider.value);
    const shown = frames.slice(0, step + 1);
    const cells = new Set(marks);
    for (const [cell, isMarked] of shown.flatMap((frame) => frame[4])) {
      if (isMarked) cells.add(cell);
      else cells.delete(cell);
    }
    const squares = [...cells].map((cell) => cell.split(" ")).map(([, x, y]) => `M${x}.2 ${y}.2h.6v.6h-.6z`);
    const [label, cost, , placement] = frames[step];
    figure.querySelector(".marks").setAttribute("d", squares.join(""));
    figure.querySelector(".trail").setAttribute("d", shown.map((frame) => frame[2]).join(""));
    figure.querySelector(".agent").setAttribute("transform", placement);
    figure.querySelector("output").textContent =
      step === 0 ? "the start" : `step ${step} of ${frames.length - 1}: ${label}, cost ${cost}`;
  };
  slider.addEventListener("input", draw);
  draw();
}
