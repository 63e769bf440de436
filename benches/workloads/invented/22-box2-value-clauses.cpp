#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 808;
int data[size + 10];
int First[size + 1][size + 1];
int Second[size + 1][size + 1];

inline int solveFirst(int a, int b) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 2, last = b - 3; k <= last; k++) { if (2 * k != b) { int v = Second[a][k] ^ First[a][b - 1 - k]; seen[v] = stamp; } }
    for (int k = 2, last = min(b, 9); k <= last; k++) { int v = First[a][b / k]; seen[v] = stamp; }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

inline int solveSecond(int a, int b) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 1, last = isqrt(b); k <= last; k++) { int v = Second[a][b - k * k]; seen[v] = stamp; }
    for (int k = 1, last = a / 2; k <= last; k++) { if ((b & k) != 0) { int v = Second[a - 2 * k][b]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) {
        First[a][b] = solveFirst(a, b); Second[a][b] = solveSecond(a, b); total += 1LL * First[a][b] * ((3 * a + 7 * b) & 1023);
    }
    printf("%lld\n", total);
}
