name: ricochet
about: Robots slide until they hit something. Use the others as buffers to stop yours on the goal.
mode: search
tiles: {robot: o}
blocked: wall or robot or agent
actions:
  slide:
    for: {d: sides}
    do: [move d, {while: d is free, do: move d}]
  help:
    for: {p: all(robot), d: sides}
    do:
      each: robot
      at: p
      do: [move d, {while: d is free, do: move d}]
examples:
  - {grid: ["S.G.", "...o"], expect: {path: "help(1:3,north) slide(east)"}}
  - {grid: ["S.G."], expect: {outcome: unreachable}}
