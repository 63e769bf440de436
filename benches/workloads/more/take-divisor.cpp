#include <cstdio>
#include <vector>

const int SIZE = 2000000;
int g[SIZE + 1], seen[1024];
std::vector<int> divisors[SIZE + 1];

int main() {
    for (int d = 1; d <= SIZE; d++)
        for (int n = 2 * d; n <= SIZE; n += d) divisors[n].push_back(d);
    long long checksum = 0;
    for (int n = 1; n <= SIZE; n++) {
        for (int d : divisors[n]) seen[g[n - d - 1]] = n;
        while (seen[g[n]] == n) g[n]++;
        checksum += g[n] * (n % 1000);
    }
    printf("%lld\n", checksum);
}
