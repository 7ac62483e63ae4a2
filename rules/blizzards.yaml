name: blizzards
about: Cross a walled valley while blizzards drift a cell a step, and come round again at the far wall.
mode: search
tiles: {southbound: "v", northbound: "^", eastbound: ">", westbound: "<"}
defaults: {start: [0, 1]}
define:
  valley: not wall and row > 0 and row < rows - 1
until: row == rows - 1
actions:
  step:
    for: {d: sides}
    do: move d
  wait: {}
after:
  - set southbound = valley and if(row == 1, south * (rows - 3), north) is southbound
  - set northbound = valley and if(row == rows - 2, north * (rows - 3), south) is northbound
  - set eastbound = valley and if(col == 1, east * (cols - 3), west) is eastbound
  - set westbound = valley and if(col == cols - 2, west * (cols - 3), east) is westbound
  - require not (southbound or northbound or eastbound or westbound)
judge:
  read: paragraph
  print: {goal: "{steps}", else: "-1"}
examples:
  - {grid: ["#.###", "#...#", "#.<.#", "###.#"], expect: {steps: 5}}
  - {grid: ["#.#", "#v#", "#.#"], expect: {outcome: unreachable}}
