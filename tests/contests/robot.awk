# Baekjoon 1726: the fewest commands that bring a robot to a cell and a heading. `-v slip=NAME` makes it wrong in one way.
NR == 1 { rows = $1; cols = $2; next }
NR <= rows + 1 { for (col = 1; col <= cols; col++) wall[NR - 1, col] = $col; next }
NR == rows + 2 { visit($1, $2, $3, 0); next }
{ goal_row = $1; goal_col = $2; goal_way = $3 }

function visit(row, col, way, steps) {
    if ((row, col, way) in seen) return
    seen[row, col, way] = 1
    queue[last++] = row " " col " " way " " steps
}

END {
    split("0 0 1 -1", down); split("1 -1 0 0", across)
    longest = slip == "four" ? 4 : 3
    for (first = 0; first < last; first++) {
        split(queue[first], state); row = state[1]; col = state[2]; way = state[3]; steps = state[4]
        if (row == goal_row && col == goal_col && (way == goal_way || slip == "heading")) { print steps; exit }
        for (n = 1; n <= longest; n++) {
            r = row + n * down[way]; c = col + n * across[way]
            if (r < 1 || r > rows || c < 1 || c > cols) break
            if (wall[r, c] == 1) { if (slip == "jump") continue; break }
            if (slip == "seen" && (r, c, way) in seen) break
            visit(r, c, way, steps + 1)
        }
        for (other = 1; other <= 4; other++)
            if ((other <= 2) != (way <= 2) || slip == "about") visit(row, col, other, steps + 1)
    }
    print -1
}
