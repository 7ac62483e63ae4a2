name: snake
about: A snake grows by one cell for each apple. It must eat them all and never run into its body.
mode: search
tiles: {apple: "*", body: ""}
# A cell of the body holds the number of steps until the tail leaves it.
values: {body: 0..rows * cols}
vars: {length: 0..count(apple)}
blocked: wall or body
until: count(apple) == 0
actions:
  step:
    for: {d: sides}
    do:
      - if: d is apple
        do: [clear apple at d, set length = length + 1]
        else: [set body = body and body(here) > 1, set body = body(here) - 1]
      - {if: length > 0, do: mark body = length}
      - move d
examples:
  - {grid: ["S**", "..*"], expect: {steps: 3}}
  - {grid: ["**S**"], expect: {outcome: unreachable}}
