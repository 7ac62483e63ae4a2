about: Shade the fewest cells so that no number repeats in a row or column, no shaded cells touch, and the rest is connected.
mode: search
agent: false
tiles:
  num: 1..9
  shaded: ""
define:
  open: num and not shaded
  # A region that links a cell to every cell of its row, or of its column, holds the copies of its number.
  in_row: region(open, block(here, east * (cols - 1)), num(here))
  in_col: region(open, block(here, south * (rows - 1)), num(here))
  clash: in_row > 1 or in_col > 1
until: count(clash) == 0 and regions(open) <= 1
actions:
  # Only a cell that clashes is worth shading, and it may not touch a shaded one.
  shade:
    for: {p: all(clash)}
    when: at(p, count(shaded, sides)) == 0
    do: mark shaded at p
examples:
  - {grid: ["112"], expect: {steps: 1}}
  - {grid: ["112", "231", "323"], expect: {steps: 2}}
  - {grid: ["11", "11"], expect: {outcome: unreachable}}
