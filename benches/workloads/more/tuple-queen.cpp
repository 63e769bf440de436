#include <cstdio>

const int SIZE = 1500;
unsigned char g[SIZE][2 * SIZE];

int main() {
    long long checksum = 0;
    for (int x = 0; x < SIZE; x++)
        for (int y = 0; y < 2 * SIZE; y++) {
            unsigned seen = 0;
            for (int k = 1; k <= 3; k++) {
                if (k <= x) seen |= 1u << g[x - k][y];
                if (k <= y) seen |= 1u << g[x][y - k];
                if (k <= x && k <= y) seen |= 1u << g[x - k][y - k];
            }
            g[x][y] = __builtin_ctz(~seen);
            checksum += g[x][y] * (x + 2 * y);
        }
    printf("%lld\n", checksum);
}
