#include <cstdio>
#include <unordered_map>

const int COINS = 19;
std::unordered_map<unsigned, int> memo;

int grundy(unsigned heads) {
    if (auto it = memo.find(heads); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (int i = 0; i < COINS; i++)
        if (heads >> i & 1)
            for (unsigned others = 0; others < (i >= 2 ? 4 : 1); others++)
                seen |= 1ULL << grundy(heads ^ 1u << i ^ others << i >> 2);
    return memo[heads] = __builtin_ctzll(~seen);
}

int main() { printf("%d\n", grundy((1u << COINS) - 1)); }
