mode: search
tiles: {floor: "123"}
actions:
  step:
    for: {d: sides}
    cost: 0
    do: [move d, pay 1 + col % 3]
