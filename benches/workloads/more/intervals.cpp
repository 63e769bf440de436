#include <cstdio>

const int SIZE = 700;
int word[SIZE], g[SIZE + 1][SIZE + 1], seen[4096];

int main() {
    for (long long k = 1; k <= SIZE; k++) word[k - 1] = k * k * 48271 % 1009 % 4;
    long long checksum = 0;
    int stamp = 0;
    for (int from = SIZE; from >= 0; from--)
        for (int to = from; to <= SIZE; to++) {
            stamp++;
            for (int i = from; i < to; i++)
                if (i == from || word[i] != word[i - 1]) {
                    int j = i;
                    while (j < to && word[j] == word[i]) j++;
                    seen[g[from][i] ^ g[j][to]] = stamp;
                }
            while (seen[g[from][to]] == stamp) g[from][to]++;
            checksum += g[from][to] * from;
        }
    printf("%lld\n", checksum);
}
