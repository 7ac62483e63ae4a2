rooms:
  - id: one-in-the-way
    grid: ["......", "...B..", "AA.B..", "......", "......", "......"]
  - id: lorry
    grid: ["..B...", "..B...", "AAB..C", ".....C", ".DDD..", "......"]
  - id: crossing
    grid: ["BB...C", "...D.C", ".AAD.C", "...D..", "E...FF", "E.GGG."]
  - id: gridlock
    grid: ["..B...", "..B...", "AAB...", "..C...", "..C...", "..C..."]
