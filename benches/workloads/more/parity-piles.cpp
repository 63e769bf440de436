#include <cstdio>

const int SIZE = 200;
unsigned char g[SIZE + 1][SIZE + 2][SIZE + 3][2];

int main() {
    for (int a = 0; a <= SIZE; a++)
        for (int b = 0; b <= SIZE + 1; b++)
            for (int c = 0; c <= SIZE + 2; c++)
                for (int odd = 0; odd < 2; odd++) {
                    unsigned seen = 0;
                    for (int k = 1; k <= 4; k++) {
                        if (odd && k % 2) continue;
                        if (k <= a) seen |= 1u << g[a - k][b][c][k % 2];
                        if (k <= b) seen |= 1u << g[a][b - k][c][k % 2];
                        if (k <= c) seen |= 1u << g[a][b][c - k][k % 2];
                    }
                    g[a][b][c][odd] = __builtin_ctz(~seen);
                }
    printf("%d\n", g[SIZE][SIZE + 1][SIZE + 2][0]);
}
