#include <cstdio>

const int SIZE = 400000;
int square[SIZE + 1], triangle[SIZE + 1], seen[4096];

int main() {
    long long checksum = 0;
    int stamp = 0;
    for (int n = 0; n <= SIZE; n++) {
        stamp++;
        for (int k = 1; k * k <= n; k++) seen[triangle[n - k * k]] = stamp;
        while (seen[square[n]] == stamp) square[n]++;
        stamp++;
        for (int k = 1; k * (k + 1) / 2 <= n; k++) seen[square[n - k * (k + 1) / 2]] = stamp;
        while (seen[triangle[n]] == stamp) triangle[n]++;
        checksum += (square[n] + 2 * triangle[n]) * (n % 1000);
    }
    printf("%lld\n", checksum);
}
