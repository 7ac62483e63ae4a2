name: escape-fire
about: Reach the edge of the room ahead of a fire that spreads one cell a step.
mode: search
tiles: {start: "@J", fire: "*F"}
deadline: distance(fire, not wall) - 1
until: row == 0 or col == 0 or row == rows - 1 or col == cols - 1
actions:
  step:
    for: {d: sides}
    do: move d
judge:
  head: cases
  read: cols rows lines
  print: {goal: "{steps + 1}", else: IMPOSSIBLE}
examples:
  - {grid: ["####", "#*@.", "####"], expect: {steps: 1}}
  - {grid: ["##*#", "#@..", "####"], expect: {outcome: unreachable}}
