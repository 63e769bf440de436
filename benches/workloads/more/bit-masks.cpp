#include <cstdio>

const int COINS = 24;
unsigned char g[1 << COINS];

int main() {
    long long checksum = 0;
    for (int mask = 0; mask < 1 << COINS; mask++) {
        unsigned long long seen = 0;
        for (int i = 0; i < COINS; i++)
            if (mask >> i & 1) {
                seen |= 1ULL << g[mask ^ 1 << i];
                if (i >= 2) seen |= 1ULL << g[mask ^ 1 << i ^ 1 << (i - 2)];
            }
        g[mask] = __builtin_ctzll(~seen);
        checksum += g[mask] * (mask % 1000);
    }
    printf("%lld\n", checksum);
}
