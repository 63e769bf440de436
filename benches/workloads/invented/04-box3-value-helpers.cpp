#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 139;
int data[size + 10];
int First[size + 1][size + 1][size + 1];

inline int solveFirst(int a, int b, int c) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 2, last = (c - 2) / 2; k <= last; k++) { int v = First[a][b][k] ^ First[a][b][c - 2 - k]; seen[v] = stamp; }
    for (int k = 2, last = min(b, 9); k <= last; k++) { int v = First[a][b / k][c]; seen[v] = stamp; }
    for (int k = 1, last = b; k <= last; k++) { int v = First[a][b - k][c]; seen[v] = stamp; }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) for (int c = 0; c <= size; c++) {
        First[a][b][c] = solveFirst(a, b, c); total += 1LL * First[a][b][c] * ((3 * a + 7 * b + 11 * c) & 1023);
    }
    printf("%lld\n", total);
}
