#include <algorithm>
#include <cstdio>

const int SIZE = 300000;
bool won[SIZE + 1];
int remoteness[SIZE + 1];

int main() {
    long long lost = 0, lengths = 0;
    won[0] = true;
    for (int n = 1; n <= SIZE; n++) {
        for (int k = 1; k * k <= n && !won[n]; k++) won[n] = !won[n - k * k];
        lost += won[n] ? 0 : n;
        int even = SIZE, odd = 0;
        for (int k = 1; k * k <= n; k++) {
            int r = remoteness[n - k * k];
            if (r % 2) odd = std::max(odd, r);
            else even = std::min(even, r);
        }
        lengths += remoteness[n] = 1 + (even < SIZE ? even : odd);
    }
    printf("%lld %lld\n", lost, lengths);
}
