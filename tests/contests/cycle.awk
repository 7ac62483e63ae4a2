# Baekjoon 13901: where a robot stops that takes its directions by turns. `-v slip=NAME` makes it wrong in one way.
NR == 1 { rows = $1; cols = $2; next }
NR == 2 { obstacles = $1; next }
NR <= obstacles + 2 { closed[$1, $2] = 1; next }
NR == obstacles + 3 { row = $1; col = $2; next }
{ split($0, order) }

END {
    split("-1 1 0 0", down); split("0 0 -1 1", across)
    if (slip != "start") closed[row, col] = 1
    for (turn = 0; failed < (slip == "three" ? 3 : 4);) {
        way = order[turn + 1]; r = row + down[way]; c = col + across[way]
        if (r < 0 || r >= rows || c < 0 || c >= cols || (r, c) in closed) {
            turn = slip == "again" ? failed % 4 : (turn + 1) % 4
            if (++failed == 4 && slip == "again" && !again++) failed = 3
            continue
        }
        row = r; col = c; closed[r, c] = 1; failed = again = 0
        if (slip == "each") turn = (turn + 1) % 4
    }
    print row, col
}
