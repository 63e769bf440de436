#include <cstdio>

const int SIZE = 10000000;
bool won[SIZE + 1];

int main() {
    long long checksum = 0;
    for (int n = 0; n <= SIZE; n++) {
        if (won[n]) continue;
        checksum += n;
        for (int k = 1; n + k * k <= SIZE; k++) won[n + k * k] = true;
    }
    printf("%lld\n", checksum);
}
