#include <cstdio>
#include <vector>

const int SIZE = 120000;
int g[SIZE + 1];
bool composite[SIZE + 1];

int main() {
    std::vector<int> primes;
    long long checksum = 0;
    for (int n = 2; n <= SIZE; n++) {
        if (!composite[n]) {
            primes.push_back(n);
            for (int m = 2 * n; m <= SIZE; m += n) composite[m] = true;
        }
        unsigned long long seen = 0;
        for (int p : primes) seen |= 1ULL << g[n - p];
        g[n] = __builtin_ctzll(~seen);
        checksum += g[n] * (n % 1000);
    }
    printf("%lld\n", checksum);
}
