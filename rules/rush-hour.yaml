name: rush-hour
about: Slide cars along their length until car A reaches the right edge. One move may cover several cells.
mode: search
agent: false
tiles: {car: A..Z, floor: ".o0_ ", wall: "#x", start: "", goal: ""}
blocked: wall or car
until: count(car and car(here) == 0 and col == cols - 1) > 0
actions:
  slide:
    # The cell p is the front of a car that lies along d.
    for: {p: all(car), d: sides, n: "1..max(rows, cols) - 2"}
    when: p - d is car and car(p - d) == car(p) and (p + d is not car or car(p + d) != car(p))
    do:
      - let this = car(p)
      - {each: car, at: p, with: car(here) == this, do: move d * n}
examples:
  - {grid: ["AA......"], expect: {steps: 1, path: "slide(0:1,east,6)"}}
  - {grid: ["AAB.", "..B.", "...."], expect: {steps: 2}}
  - {grid: ["AAB.", "..B."], expect: {outcome: unreachable}}
