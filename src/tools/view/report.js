// As in svg.rs: in a view of more cells than this, markers grow.
const CELLS_ACROSS = 30;

// Each figure comes drawn at its last step, and its slider redraws it at any other. frames.rs writes the data.
function followSlider(figure) {
  const data = JSON.parse(figure.querySelector("script").textContent);
  const { origin, headings, start, vars, layers, frames, steps, total, bridges, mostValues } = data;
  const slider = figure.querySelector("input");
  const room = figure.querySelector(".room");
  const draw = () => {
    let [x, y, turn] = start;
    let [line, arcs, label, cost] = [`M${x} ${y}`, "", "", 0n];
    const values = vars.map(([, value]) => BigInt(value));
    const pieces = layers.map(([, cells]) => new Map(cells));
    const step = Number(slider.value);
    for (const number of steps.slice(0, step)) {
      const [name, paid, dx, dy, heading, stroke, arc, added, changes] = frames[number];
      [label, turn] = [name, heading];
      x += dx;
      y += dy;
      line += stroke;
      arcs += arc;
      cost += BigInt(paid);
      added.forEach((amount, at) => (values[at] += BigInt(amount)));
      for (const [layer, cell, text] of changes) text === null ? pieces[layer].delete(cell) : pieces[layer].set(cell, text);
    }
    room.querySelector(".trail").setAttribute("d", line);
    room.querySelector(".jumps").setAttribute("d", arcs);
    room.querySelector(".agent")?.setAttribute("transform", `translate(${x} ${y})rotate(${turn})`);
    room.querySelectorAll(".pieces").forEach((path, layer) => {
      path.setAttribute("d", outline(pieces[layer], layers[layer][0], bridges));
    });
    room.querySelectorAll(".values").forEach((group) => {
      const cells = pieces[group.dataset.layer];
      group.replaceChildren(...(cells.size > mostValues ? [] : [...cells].map(valueText)));
    });
    const place = origin === null ? "" : `, at ${y + origin} ${x + origin}${headings ? ` ${headings[turn / 45]}` : ""}`;
    const words = step === 0 ? `the start${place}` : `step ${step} of ${total}: ${label}${place}, cost ${decimal(cost)}`;
    const stated = vars.map(([name], at) => `, ${name} = ${values[at]}`);
    figure.querySelector("output").textContent = words + stated.join("");
    if (origin !== null) room.dispatchEvent(new CustomEvent("stepped", { detail: { x: x + 0.5, y: y + 0.5 } }));
  };
  slider.addEventListener("input", draw);
  for (const [button, by] of [[".previous", -1], [".next", 1]]) {
    figure.querySelector(button).addEventListener("click", () => {
      slider.value = Number(slider.value) + by;
      draw();
    });
  }
  // Coming back to the page, a browser may put the slider where it was.
  addEventListener("pageshow", draw);
}

// `cells` maps "column row" to the text of a value. Neighbours that share a letter are joined, as in svg.rs.
function outline(cells, shape, bridges) {
  const parts = [...cells].flatMap(([cell, text]) => {
    const [x, y] = cell.split(" ").map(Number);
    const isAlike = ([dy, dx]) => cells.get(`${x + dx} ${y + dy}`) === text;
    const joined = /^\p{Alphabetic}+$/u.test(text) ? bridges.filter(([others]) => others.every(isAlike)) : [];
    return [shape, ...joined.map(([, bridge]) => bridge)].map((part) => `M${cell}${part}`);
  });
  return parts.join("");
}

function valueText([cell, text]) {
  const [x, y] = cell.split(" ").map(Number);
  const element = document.createElementNS("http://www.w3.org/2000/svg", "text");
  element.setAttribute("x", 10 * x + 5);
  element.setAttribute("y", 10 * y + 5);
  element.classList.toggle("long", [...text].length > 1);
  element.textContent = text;
  return element;
}

function decimal(billionths) {
  const digits = String(billionths).padStart(10, "0");
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, "");
}

// A card opens to fill the screen, where its pictures zoom and pan together.
function allowZoom(card) {
  const rooms = [...card.querySelectorAll(".room")];
  const { x: left, y: top, width, height } = rooms[0].viewBox.baseVal;
  let view = { x: left, y: top, zoom: 1 };
  const show = (x, y, zoom) => {
    const [across, down] = [width / zoom, height / zoom];
    view = { x: Math.max(left, Math.min(x, left + width - across)), y: Math.max(top, Math.min(y, top + height - down)), zoom };
    for (const room of rooms) {
      room.setAttribute("viewBox", `${view.x} ${view.y} ${across} ${down}`);
      room.style.setProperty("--k", Math.max(1, Math.max(across, down) / CELLS_ACROSS));
    }
  };
  // The point `about` stays where it is.
  const zoomBy = (factor, about = { x: view.x + width / view.zoom / 2, y: view.y + height / view.zoom / 2 }) => {
    const zoom = Math.max(1, Math.min(view.zoom * factor, Math.max(width, height) / 4));
    const kept = view.zoom / zoom;
    show(about.x - (about.x - view.x) * kept, about.y - (about.y - view.y) * kept, zoom);
  };
  const isLarge = () => card.classList.contains("large");
  const toggle = () => {
    card.querySelector(".open").textContent = card.classList.toggle("large") ? "Close" : "Open large";
    // The rest of the page is hidden behind a large card, so the Tab key must not reach it.
    for (let part = card; part !== document.body; part = part.parentElement) {
      for (const other of part.parentElement.children) other.inert = isLarge() && other !== part;
    }
    show(left, top, 1);
  };
  // A zoomed view moves as little as it can to keep the agent in its middle three fifths.
  const follow = ({ x, y }) => {
    const [across, down] = [width / view.zoom, height / view.zoom];
    const near = (edge, agent, length) => Math.max(agent - 0.8 * length, Math.min(edge, agent - 0.2 * length));
    show(near(view.x, x, across), near(view.y, y, down), view.zoom);
  };
  card.querySelector(".open").addEventListener("click", toggle);
  card.querySelector(".closer").addEventListener("click", () => zoomBy(2));
  card.querySelector(".farther").addEventListener("click", () => zoomBy(1 / 2));
  addEventListener("keydown", (event) => event.key === "Escape" && isLarge() && toggle());

  for (const room of rooms) {
    const inRoom = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(room.getScreenCTM().inverse());
    const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    const pointers = new Map();
    room.addEventListener("stepped", (event) => follow(event.detail));
    room.addEventListener("click", () => isLarge() || toggle());
    room.addEventListener("wheel", (event) => {
      if (!isLarge()) return;
      event.preventDefault();
      zoomBy(event.deltaY < 0 ? 1.25 : 0.8, inRoom(event));
    });
    room.addEventListener("pointerdown", (event) => isLarge() && pointers.set(event.pointerId, event));
    room.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      const [from, to] = [inRoom(before), inRoom(event)];
      if (other) zoomBy(apart(event, other) / Math.max(1, apart(before, other)), inRoom(other));
      else show(view.x + from.x - to.x, view.y + from.y - to.y, view.zoom);
      pointers.set(event.pointerId, event);
    });
    for (const end of ["pointerup", "pointercancel", "pointerleave"]) {
      room.addEventListener(end, (event) => pointers.delete(event.pointerId));
    }
  }
}

function answerTaps(chart) {
  chart.addEventListener("click", (event) => {
    const part = event.target.closest(".counted");
    if (!part) return;
    chart.querySelector(".chosen")?.classList.remove("chosen");
    part.classList.add("chosen");
    chart.nextElementSibling.textContent = part.querySelector("title").textContent;
  });
}

document.querySelectorAll("figure:has(input)").forEach(followSlider);
document.querySelectorAll("article:has(.room)").forEach(allowZoom);
document.querySelectorAll(".chart").forEach(answerTaps);
