#include <cstdio>

const int SIZE = 1800;
int g[SIZE + 1], seen[1 << 16];

int main() {
    long long checksum = 0;
    for (int n = 1; n <= SIZE; n++) {
        for (int a = 1; a <= n / 3; a++)
            for (int b = a + 1; b <= (n - a - 1) / 2; b++) seen[g[a] ^ g[b] ^ g[n - a - b]] = n;
        if (n % 2 == 0) seen[g[n / 2]] = n;
        while (seen[g[n]] == n) g[n]++;
        checksum += g[n] * n;
    }
    printf("%lld\n", checksum);
}
