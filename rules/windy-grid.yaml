name: windy-grid
about: >-
  A digit is the strength of a wind that blows north. It lifts each step from that cell by so many rows, give or take one.
  The edges of the room stop the agent.
mode: search
tiles:
  wind: 0..9
params:
  king_moves: true
  gust: 1
actions:
  step:
    for: {d: around}
    when: king_moves or dx(d) == 0 or dy(d) == 0
    do:
      chance: {extra: -gust..gust}
      do:
        - let lift = if(wind and wind(here) > 0, wind(here) + extra, 0)
        - let to_row = max(0, min(rows - 1, row + dy(d) - lift))
        - let to_col = max(0, min(cols - 1, col + dx(d)))
        - jump south * (to_row - row) + east * (to_col - col)
examples:
  # Example 6.5 of Sutton and Barto has a steady wind. Its best path has 15 steps, or 7 with diagonals.
  - grid: &book ["0001112210", "0001112210", "0001112210", "0001112210", "0001112210", "0001112210", "0001112210"]
    start: [3, 0]
    goal: [3, 7]
    gust: 0
    king_moves: false
    expect: {outcome: goal, cost: 15}
  - {grid: *book, start: [3, 0], goal: [3, 7], gust: 0, expect: {outcome: goal, cost: 7}}
