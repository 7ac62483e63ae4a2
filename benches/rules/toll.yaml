mode: search
tiles: {minotaur: M}
params: {toll: 1}
define:
  prey: find(agent)
  across: east * max(-1, min(1, dx(prey)))
  along: south * max(-1, min(1, dy(prey)))
  lunge: if(across != here and across is free, across, if(along is free, along, here))
actions:
  step:
    for: {d: sides}
    do: move d
  wait: {cost: toll}
after:
  - require not minotaur
  - {each: minotaur, first: north, do: [move lunge, move lunge]}
  - require not minotaur
