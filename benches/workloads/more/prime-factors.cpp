#include <cstdio>

const int SIZE = 10000000;
int least[SIZE + 1];
unsigned char g[SIZE + 1];

int main() {
    long long checksum = 0;
    for (int n = 2; n <= SIZE; n++) {
        if (!least[n])
            for (int m = n; m <= SIZE; m += n)
                if (!least[m]) least[m] = n;
        unsigned seen = 0;
        for (int rest = n; rest > 1;) {
            int p = least[rest];
            seen |= 1u << g[n - p] | 1u << g[n / p];
            while (rest % p == 0) rest /= p;
        }
        g[n] = __builtin_ctz(~seen);
        checksum += g[n] * (n % 1000);
    }
    printf("%lld\n", checksum);
}
