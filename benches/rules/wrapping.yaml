mode: search
wrap: true
actions:
  step:
    for: {d: sides}
    do: move d
