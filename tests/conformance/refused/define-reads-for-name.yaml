# The message must mention: cannot see
mode: search
define: {open: d is free}
actions:
  go: {for: {d: sides}, when: open, do: move d}
