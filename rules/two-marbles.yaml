name: two-marbles
about: Tilt the board until the red marble drops through the hole, and the blue one does not.
mode: search
agent: false
tiles: {red: R, blue: B, hole: O}
params: {tilts: 10}
blocked: wall or red or blue
deadline: tilts
until: count(red) == 0
actions:
  tilt:
    for: {d: sides}
    do:
      each: [red, blue]
      first: d
      do:
        - {while: d is free and not hole, do: move d}
        - {if: hole, do: [require not blue, clear red]}
judge:
  read: rows cols lines
  print: {goal: "{steps}", else: "-1"}
examples:
  - {grid: ["#####", "#..B#", "#.#.#", "#RO.#", "#####"], expect: {path: tilt(east)}}
  - {grid: ["######", "#O.RB#", "######"], expect: {outcome: unreachable}}
