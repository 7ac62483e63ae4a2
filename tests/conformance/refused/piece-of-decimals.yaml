# The message must mention: decimal
mode: search
tiles: {box: 2.0..5.0}
actions:
  go: [{each: box, do: move east}, pay box(here)]
