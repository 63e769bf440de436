#include <cstdio>

const int SIZE = 30000000;
unsigned char g[SIZE + 1];

int main() {
    for (int n = 1; n <= SIZE; n++) {
        unsigned seen = n >= 3 ? 1u << g[n - n / 3] : 0;
        for (int k = 1; k <= 12 && k * k <= n; k++) seen |= 1u << g[n - k * k];
        g[n] = __builtin_ctz(~seen);
    }
    printf("%d\n", g[SIZE]);
}
