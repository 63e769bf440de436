#include <cstdio>
#include <unordered_map>

std::unordered_map<unsigned, int> memo;

int grundy(unsigned coins) {
    if (auto it = memo.find(coins); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (unsigned rest = coins; rest; rest &= rest - 1) {
        int c = __builtin_ctz(rest);
        for (int x = 0; x < c; x++)
            if (!(coins >> x & 1)) seen |= 1ULL << grundy(coins ^ 1u << c ^ 1u << x);
    }
    return memo[coins] = __builtin_ctzll(~seen);
}

int main() { printf("%d\n", grundy(1 << 17 | 1 << 19 | 1 << 21 | 1 << 23 | 1 << 25 | 1 << 26)); }
