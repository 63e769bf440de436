#include <cstdio>
#include <cstring>

const int SIZE = 4000, DX[] = {-2, -2, 1, -1}, DY[] = {1, -1, -2, -2};
signed char g[SIZE][SIZE];

int grundy(int x, int y) {
    if (g[x][y] >= 0) return g[x][y];
    unsigned seen = 0;
    for (int i = 0; i < 4; i++) {
        int u = x + DX[i], v = y + DY[i];
        if (u >= 0 && u < SIZE && v >= 0 && v < SIZE) seen |= 1u << grundy(u, v);
    }
    return g[x][y] = __builtin_ctz(~seen);
}

int main() {
    memset(g, -1, sizeof g);
    long long checksum = 0;
    for (int x = 0; x < SIZE; x++)
        for (int y = 0; y < SIZE; y++) checksum += grundy(x, y) * (x + 2 * y);
    printf("%lld\n", checksum);
}
