#include <algorithm>
#include <cstdio>

const int SIZE = 20000000;
unsigned char g[SIZE + 1];

int main() {
    long long checksum = 0;
    for (int n = 1; n <= SIZE; n++) {
        int total = 0, greatest = 0;
        for (int rest = n; rest; rest /= 10) total += rest % 10, greatest = std::max(greatest, rest % 10);
        g[n] = __builtin_ctz(~(1u << g[n - total] | 1u << g[n - greatest] | 1u << g[n - __builtin_popcount(n)]));
        checksum += g[n] * (n % 1000);
    }
    printf("%lld\n", checksum);
}
