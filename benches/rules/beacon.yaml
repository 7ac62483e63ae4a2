mode: reach
tiles: {o: o}
actions:
  step:
    for: {d: sides}
    do: [move d, "require abs(dx(find(o))) + abs(dy(find(o))) > 2"]
