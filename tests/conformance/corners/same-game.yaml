about: Remove a patch of two or more gems of one colour. Gems fall, and empty columns close to the left. Clear the board.
mode: search
agent: false
tiles:
  gem: a..e
blocked: wall or gem
until: count(gem) == 0
actions:
  pop:
    for: {p: all(gem)}
    when: at(p, region(gem, sides, gem(here))) >= 2
    do:
      # The patch grows from the chosen gem through neighbours of its colour.
      - let colour = gem(p)
      - each: gem
        at: p
        with: gem(here) == colour and count(joined, sides) > 0
        do: set gem = gem and not joined
      # The lowest gems fall first.
      - each: gem
        first: south
        do: {while: south is free, do: move south}
      # Each column with a gem at its foot slides left as one body, while it can.
      - every: {c: 1..cols - 1}
        do:
          try:
            each: gem
            at: south * (rows - 1) + east * c
            with: south is joined
            do: {while: west is free, do: move west}
examples:
  - {grid: ["abba"], expect: {steps: 2}}
  - {grid: ["aba", "aba"], expect: {steps: 2}}
  - {grid: ["ab", "ba"], expect: {outcome: unreachable}}
