#include <algorithm>
#include <cstdio>

const int SIZE = 260;
bool won[SIZE + 1][SIZE + 1][SIZE + 1];

bool lost(int x, int y, int z) {
    int sizes[] = {x, y, z};
    std::sort(sizes, sizes + 3);
    return !won[sizes[0]][sizes[1]][sizes[2]];
}

int main() {
    long long checksum = 0;
    for (int a = 0; a <= SIZE; a++)
        for (int b = a; b <= SIZE; b++)
            for (int c = b; c <= SIZE; c++) {
                bool wins = false;
                for (int k = 1; k * k <= a && !wins; k++) wins = lost(a - k * k, b, c);
                for (int k = 1; k * k <= b && !wins; k++) wins = lost(a, b - k * k, c);
                for (int k = 1; k * k <= c && !wins; k++) wins = lost(a, b, c - k * k);
                won[a][b][c] = wins;
                checksum += wins ? 0 : a + b + c;
            }
    printf("%lld\n", checksum);
}
