name: minigrid
about: MiniGrid's agent carries one key at a time, opens doors, and keeps out of lava.
mode: search
tiles:
  # A key of each colour. Keys are moved, so each colour is a class.
  red: a
  green: b
  blue: c
  purple: d
  yellow: e
  grey: f
  lock: A..F # a locked door of the same colours
  plain: "+o" # a door with no lock, shut or open
  open: o
  unlocked: ""
  lava: "~"
vars:
  held: {range: -1..5, start: -1} # the colour carried
define:
  key: red or green or blue or purple or yellow or grey
  door: lock or plain
  empty: not (wall or key or door or lava or goal)
blocked: wall or key or door and not open
defaults: {heading: east}
actions:
  left: turn left
  right: turn right
  forward: [advance 1, {if: lava, do: stop fail}]
  pickup:
    when: held < 0 and ahead is key
    do:
      - {if: ahead is red, do: [clear red at ahead, set held = 0]}
      - {if: ahead is green, do: [clear green at ahead, set held = 1]}
      - {if: ahead is blue, do: [clear blue at ahead, set held = 2]}
      - {if: ahead is purple, do: [clear purple at ahead, set held = 3]}
      - {if: ahead is yellow, do: [clear yellow at ahead, set held = 4]}
      - {if: ahead is grey, do: [clear grey at ahead, set held = 5]}
  drop:
    when: held >= 0 and ahead is empty
    do:
      - {if: held == 0, do: mark red at ahead}
      - {if: held == 1, do: mark green at ahead}
      - {if: held == 2, do: mark blue at ahead}
      - {if: held == 3, do: mark purple at ahead}
      - {if: held == 4, do: mark yellow at ahead}
      - {if: held == 5, do: mark grey at ahead}
      - set held = -1
  toggle:
    when: ahead is door
    do:
      - if: ahead is lock and ahead is not unlocked
        do: [require held == lock(ahead), mark unlocked at ahead]
      - {if: ahead is open, do: clear open at ahead, else: mark open at ahead}
examples:
  - {grid: [">aAG"], expect: {path: pickup forward toggle forward forward}}
  - {grid: [">bAG"], expect: {outcome: unreachable}}
  - {grid: [">+oG"], expect: {steps: 4}}
  - {grid: [">~G"], expect: {outcome: unreachable}}
  - {grid: [".>abBG"], expect: {outcome: goal, steps: 12}}
