mode: search
actions:
  across: move if(row % 2 == 0, east, west)
  along: move if(col % 2 == 0, south, north)
