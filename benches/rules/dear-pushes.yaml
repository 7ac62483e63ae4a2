mode: search
tiles:
  floor: " -_"
  box: "$*"
  target: ".*+"
  start: "@+"
blocked: wall or box
until: count(box and not target) == 0
actions:
  step:
    for: {d: sides}
    do:
      - if: d is box
        do:
          - require d * 2 is free
          - clear box at d
          - mark box at d * 2
          - pay 2
      - move d
