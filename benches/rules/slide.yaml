mode: search
actions:
  slide:
    for: {d: sides}
    do: [move d, {while: d is free, do: move d}]
