name: random-walk
about: Each step goes to a free side at random. The cost is how long it takes, on average, to come upon the goal.
mode: walk
actions:
  wander:
    chance: {d: sides}
    weight: if(d is free, 1, 0)
    do: move d
examples:
  - {grid: [S..G], expect: {outcome: goal, success: 1, cost: 9}}
  - {grid: ["S.#G"], expect: {outcome: unreachable, success: 0}}
