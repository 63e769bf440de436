#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 1111;
int data[size + 10];
int First[size + 1][size + 1];

inline int solveFirst(int a, int b) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = a, last = b - 1; k <= last; k++) { if ((data[k] + data[b - 1]) % 3 != 0) { int v = First[a][k]; seen[v] = stamp; } }
    for (int k = a, last = b - 1; k <= last; k++) { if (data[k] % 4 == data[a] % 4) { int v = First[a][k] ^ First[k + 1][b]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = size; a >= 0; a--) for (int b = a; b <= size; b++) {
        First[a][b] = solveFirst(a, b); total += 1LL * First[a][b] * ((3 * a + 7 * b) & 1023);
    }
    printf("%lld\n", total);
}
