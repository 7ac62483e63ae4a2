name: wide-robot
about: A robot that covers several cells steps to the sides. Its position is its top-left cell.
mode: search
params: {height: 2, width: 2}
define:
  body: block(here, south * (height - 1) + east * (width - 1))
blocked: count(not wall, body) < len(body)
actions:
  step:
    for: {d: sides}
    do: move d
judge:
  read: rows cols grid height width start goal
  origin: 1
  print: {goal: "{steps}", else: "-1"}
examples:
  - {grid: ["S.G.", "...."], expect: {steps: 2}}
  - {grid: ["S..G.", "..#.."], expect: {outcome: unreachable}}
  - {grid: ["S..G.", "..#.."], height: 1, expect: {steps: 3}}
