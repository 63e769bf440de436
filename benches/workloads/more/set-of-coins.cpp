#include <algorithm>
#include <cstdio>

const int COINS = 22;
unsigned char g[1 << COINS];

int main() {
    for (int heads = 0; heads < 1 << COINS; heads++) {
        unsigned long long seen = 0;
        for (int i = 0; i < COINS; i++)
            if (heads >> i & 1) {
                seen |= 1ULL << g[heads ^ 1 << i];
                for (int j = std::max(i - 3, 0); j < i; j++) seen |= 1ULL << g[heads ^ 1 << i ^ 1 << j];
            }
        g[heads] = __builtin_ctzll(~seen);
    }
    printf("%d\n", g[(1 << COINS) - 1]);
}
