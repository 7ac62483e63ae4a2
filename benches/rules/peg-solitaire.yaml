about: A peg jumps over a neighbour into an empty hole, and takes it. The last peg must stand in the middle.
mode: search
agent: false
tiles: {peg: o}
until: count(peg) == 1 and count(peg and row == rows / 2 and col == cols / 2) == 1
actions:
  hop:
    for: {p: all(peg), d: sides}
    when: p + d is peg and p + d * 2 is free and p + d * 2 is not peg
    do: [clear peg at p, clear peg at p + d, mark peg at p + d * 2]
examples:
  - {grid: ["oo..."], expect: {steps: 1}}
