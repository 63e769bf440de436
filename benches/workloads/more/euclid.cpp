#include <cstdio>

const int SIZE = 2500;
short g[SIZE + 1][SIZE + 1];
int seen[SIZE + 8];

int main() {
    long long checksum = 0;
    int stamp = 0;
    for (int a = 1; a <= SIZE; a++)
        for (int b = 1; b <= SIZE; b++) {
            stamp++;
            for (int x = a - b; x >= 0; x -= b) seen[g[x][b]] = stamp;
            for (int y = b - a; y >= 0; y -= a) seen[g[a][y]] = stamp;
            for (int k = 1; k <= 3 && k < a; k++) seen[g[a - k][b]] = stamp;
            while (seen[g[a][b]] == stamp) g[a][b]++;
            checksum += g[a][b] * (a + 2 * b);
        }
    printf("%lld\n", checksum);
}
