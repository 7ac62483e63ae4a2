name: minotaur
about: After each of your steps a minotaur takes two towards you, sideways if it can.
mode: search
tiles: {minotaur: M}
define:
  prey: find(agent)
  across: east * max(-1, min(1, dx(prey)))
  along: south * max(-1, min(1, dy(prey)))
  lunge: if(across != here and across is free, across, if(along is free, along, here))
actions:
  step:
    for: {d: sides}
    do: move d
  wait: {}
after:
  - require not minotaur
  - {each: minotaur, first: north, do: [move lunge, move lunge]}
  - require not minotaur
examples:
  - {grid: ["G.S#M"], expect: {steps: 2}}
  - {grid: ["G.S.M"], expect: {outcome: unreachable}}
