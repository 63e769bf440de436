#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 120;
int data[size + 10];
int First[size + 1][size + 1][size + 1];
int Second[size + 1][size + 1][size + 1];

inline int solveFirst(int a, int b, int c) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 1, last = min(b, size - c); k <= last; k++) { if (k != c) { int v = First[a][b - k][c + k]; seen[v] = stamp; } }
    for (int k = 2, last = a - 2; k <= last; k++) { if (data[k] < 59) { int v = First[k][b][c] ^ First[a - 0 - k][b][c]; seen[v] = stamp; } }
    for (int k = 1, last = (a - 0) / 2; k <= last; k++) { int v = First[k][b][c] ^ Second[a - 0 - k][b][c]; seen[v] = stamp; }
    for (int k = 2, last = (a - 1) / 2; k <= last; k++) { if (k != b) { int v = First[k][b][c] ^ First[a - 1 - k][b][c]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

inline int solveSecond(int a, int b, int c) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 1, last = min(a, min(b, min(c, c / 2))); k <= last; k++) { if ((b + k) % 3 != 0) { int v = First[a - k][b - k][c - k]; seen[v] = stamp; } }
    for (int k = 2, last = (c - 0) / 2; k <= last; k++) { int v = Second[a][b][k] ^ First[a][b][c - 0 - k]; seen[v] = stamp; }
    for (int k = 1, last = min(a / 2, min(c, a / 3 + 1)); k <= last; k++) { int v = Second[a - 2 * k][b][c - k]; seen[v] = stamp; }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) for (int c = 0; c <= size; c++) {
        First[a][b][c] = solveFirst(a, b, c); Second[a][b][c] = solveSecond(a, b, c); total += 1LL * First[a][b][c] * ((3 * a + 7 * b + 11 * c) & 1023);
    }
    printf("%lld\n", total);
}
