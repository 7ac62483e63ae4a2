name: islands
about: Count the islands of cells that are not walls, and measure the one that the agent is on.
mode: reach
actions:
  step:
    for: {d: sides}
    do: move d
report:
  islands: regions(not wall)
  touching: regions(not wall, around) # Here islands that meet at a corner are one.
  own: region(not wall)
  in_small_ones: count(not wall and region(not wall) <= 3)
examples:
  - {grid: ["S.#.", "..#.", "##.#"], expect: {islands: 3, touching: 1, own: 4, in_small_ones: 3}}
