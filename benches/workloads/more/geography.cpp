#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

unsigned around[20];
std::unordered_map<unsigned, int> memo;

int grundy(int at, unsigned free) {
    unsigned key = free * 32 + at, seen = 0;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    for (unsigned rest = around[at] & free; rest; rest &= rest - 1) {
        int v = __builtin_ctz(rest);
        seen |= 1u << grundy(v, free ^ 1u << v);
    }
    return memo[key] = __builtin_ctz(~seen);
}

int main() {
    for (int v = 0; v < 20; v++)
        for (int u = 0; u < 20; u++)
            if (std::max(abs(u / 5 - v / 5), abs(u % 5 - v % 5)) == 1) around[v] |= 1u << u;
    printf("%d\n", grundy(0, (1u << 20) - 2));
}
