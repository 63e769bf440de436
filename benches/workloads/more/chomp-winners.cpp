#include <algorithm>
#include <array>
#include <cstdio>
#include <unordered_map>

const int ROWS = 11, WIDTH = 13;
using Rows = std::array<int, ROWS>;
std::unordered_map<unsigned long long, bool> memo;

bool wins(const Rows& rows) {
    unsigned long long key = 0;
    for (int row : rows) key = key << 4 | row;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    for (int r = 0; r < ROWS; r++)
        for (int c = r == 0; c < rows[r]; c++) {
            Rows next = rows;
            for (int i = r; i < ROWS; i++) next[i] = std::min(next[i], c);
            if (!wins(next)) return memo[key] = true;
        }
    return memo[key] = false;
}

int main() {
    Rows rows;
    rows.fill(WIDTH);
    for (int last = 0; last <= WIDTH; last++) {
        rows[ROWS - 1] = last;
        printf("%s%d%s", last ? "" : "[", wins(rows), last < WIDTH ? ", " : "]\n");
    }
}
