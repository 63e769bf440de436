#include <cstdio>
#include <unordered_map>

const int SIZE = 30;
unsigned divisors[SIZE + 1];
std::unordered_map<unsigned, int> memo;

int grundy(unsigned left) {
    if (auto it = memo.find(left); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (unsigned rest = left; rest; rest &= rest - 1) seen |= 1ULL << grundy(left & ~divisors[__builtin_ctz(rest)]);
    return memo[left] = __builtin_ctzll(~seen);
}

int main() {
    for (int x = 1; x <= SIZE; x++)
        for (int y = 1; y <= x; y++)
            if (x % y == 0) divisors[x] |= 1u << y;
    printf("%d\n", grundy((1u << (SIZE + 1)) - 2));
}
