about: 2048 without chance. No new tiles appear. Find the fewest swipes that make a tile of the target value.
mode: search
agent: false
params:
  target: 16
tiles:
  tile: 2..65536
  # A tile that a merge made in this swipe may not merge again.
  fresh: ""
blocked: wall or tile
until: count(tile and tile(here) == target) > 0
actions:
  swipe:
    for: {d: sides}
    do:
      # The tiles nearest the far edge slide first, as in the real game.
      - each: tile
        first: d
        do:
          - while: d is free
            do: move d
          - if: d is tile and d is not fresh and tile(d) == tile(here)
            do: [mark tile at d = 2 * tile(here), mark fresh at d, clear tile]
      # Every tile may merge again in the next swipe.
      - set fresh = false
examples:
  - {grid: ["4 4 4 4"], expect: {steps: 2}}
  - {grid: ["2 2 4 8"], expect: {steps: 3}}
  - {grid: ["8 .", ". 8"], expect: {steps: 2}}
  - {grid: ["8 2 8"], expect: {outcome: unreachable}}
