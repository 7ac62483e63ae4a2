name: sliding-tiles
about: The 8-puzzle, at any size. The agent is the gap, written 0, and the tiles must end in order with the gap last.
mode: search
tiles: {start: "0", tile: 1..99}
until: count(tile and tile(here) != row * cols + col + 1) == 0
# This is the sum of the tiles' Manhattan distances from their places.
estimate: sum(abs((tile(here) - 1) / cols - row) + abs((tile(here) - 1) % cols - col), tile)
actions:
  slide:
    for: {d: sides}
    do: [{each: tile, at: d, do: move -d}, move d]
examples:
  - {grid: ["123", "406", "758"], expect: {path: slide(south) slide(east)}}
  - {grid: ["21", "30"], expect: {outcome: unreachable}}
