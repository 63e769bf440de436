#include <algorithm>
#include <bitset>
#include <cstdio>
#include <numeric>

const int SIZE = 700;
unsigned char g[SIZE + 1][SIZE + 1];

int main() {
    long long checksum = 0;
    for (int a = 0; a <= SIZE; a++)
        for (int b = 0; b <= SIZE; b++) {
            std::bitset<128> seen;
            for (int k = 1; k <= std::min(a, 40); k++)
                if (std::gcd(k, b) == 1) seen[g[a - k][b]] = true;
            for (int k = 1; k <= std::min(b, 40); k++)
                if (std::gcd(k, a) == 1) seen[g[a][b - k]] = true;
            while (seen[g[a][b]]) g[a][b]++;
            checksum += g[a][b] * (a + 2 * b);
        }
    printf("%lld\n", checksum);
}
