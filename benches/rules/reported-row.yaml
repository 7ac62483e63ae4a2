mode: search
actions:
  step:
    for: {d: sides}
    do: move d
report: {r: row}
