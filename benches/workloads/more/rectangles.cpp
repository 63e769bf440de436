#include <cstdio>

const int SIZE = 900;
int g[SIZE + 1][SIZE + 1], seen[4096];

int main() {
    long long checksum = 0;
    int stamp = 0;
    for (int w = 2; w <= SIZE; w++)
        for (int h = 2; h <= SIZE; h++) {
            stamp++;
            for (int x = 2; x <= w - 2; x++) seen[g[x][h] ^ g[w - x][h]] = stamp;
            for (int y = 2; y <= h - 2; y++) seen[g[w][y] ^ g[w][h - y]] = stamp;
            while (seen[g[w][h]] == stamp) g[w][h]++;
            checksum += g[w][h] * (w + 2 * h);
        }
    printf("%lld\n", checksum);
}
