name: slippery-lake
about: FrozenLake. The ice sends a step the way it was meant or to either side, with equal chances. A hole ends the trip.
mode: search
tiles:
  floor: F.
  hole: H
params:
  gamma: 0.99
discount: gamma
actions:
  step:
    for: {d: sides}
    do:
      chance: {slip: [-2, 0, 2]} # in eighths of a turn
      do:
        try: move rotate(d, slip)
after:
  - earn 1 # This cancels the step's cost, so that the only reward is 1 at the goal.
  - if: hole
    do: stop fail
  - if: goal
    do: earn 1
examples:
  - {grid: [SFFF, FHFH, FFFH, HFFG], expect: {outcome: maybe, success: 0.823529, value: 0.542026}}
  - {grid: [SG], expect: {outcome: goal, success: 1, cost: 3}}
  - {grid: [SHG], expect: {outcome: unreachable, success: 0, value: 0}}
