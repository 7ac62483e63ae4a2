name: life
about: Conway's Game of Life, with nothing alive beyond the edge.
mode: walk
agent: false
tiles: {live: "#O"}
params: {ticks: 100}
vars: {t: 0..ticks}
define:
  neighbours: count(live, around)
until: t == ticks
actions:
  tick:
    - set live = neighbours == 3 or live and neighbours == 2
    - set t = t + 1
report:
  alive: count(live)
examples:
  - {grid: [".....", ".OOO.", "....."], expect: {alive: 3}}
  - {grid: ["OO..O", "O...."], ticks: 1, expect: {alive: 4}}
