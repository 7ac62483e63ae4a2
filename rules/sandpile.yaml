name: sandpile
about: A cell with four grains or more topples, and gives one to each side. Grains that pass the edge are lost.
mode: walk
agent: false
tiles: {grains: 0..1000}
values: {grains: 0..1000000}
until: count(grains and grains(here) >= 4) == 0
actions:
  topple:
    - let p = find(grains and grains(here) >= 4)
    - mark grains at p = grains(p) - 4
    - every: {d: sides}
      do: {try: mark grains at p + d = grains(p + d) + 1}
report: {kept: "sum(grains(here), grains)"}
examples:
  - {grid: ["000", "040", "000"], expect: {steps: 1, kept: 4}}
  - {grid: ["43"], expect: {steps: 2, kept: 1}}
