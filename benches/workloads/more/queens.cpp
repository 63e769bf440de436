#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

const int ROWS = 8, COLUMNS = 9, CELLS = ROWS * COLUMNS;
using Board = std::bitset<CELLS>;
Board attacked[CELLS];
std::unordered_map<Board, int> memo;

int grundy(Board free) {
    if (auto it = memo.find(free); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (int q = 0; q < CELLS; q++)
        if (free[q]) seen |= 1ULL << grundy(free & ~attacked[q]);
    return memo[free] = __builtin_ctzll(~seen);
}

int main() {
    for (int a = 0; a < CELLS; a++)
        for (int b = 0; b < CELLS; b++) {
            int down = abs(a / COLUMNS - b / COLUMNS), across = abs(a % COLUMNS - b % COLUMNS);
            attacked[a][b] = !down || !across || down == across;
        }
    printf("%d\n", grundy(Board().set()));
}
