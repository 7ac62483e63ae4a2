name: shark
about: Swim to the nearest smaller fish and eat it, passing none that is larger, and grow.
mode: walk
tiles: {fish: 1..6, start: "9", eaten: ""}
vars:
  bulk: 2..rows * cols + 2
  meals: 0..rows * cols + 2
define:
  weight: if(fish and not eaten, fish(here), 0)
  food: weight > 0 and weight < bulk
  open: weight <= bulk
until: false
actions:
  hunt:
    cost: distance(food, open)
    do:
      - jump nearest(food, open)
      - mark eaten
      - set meals = meals + 1
      - {if: meals == bulk, do: [set bulk = bulk + 1, set meals = 0]}
judge:
  read: size grid
  print: "{cost}"
examples:
  - {grid: ["001", "000", "091"], expect: {cost: 3, steps: 2}}
  - {grid: ["931"], expect: {cost: 0}}
