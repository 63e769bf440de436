#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 44543;
int data[size + 10];
int First[size + 1];

inline int solveFirst(int a) {
    static int seen[1 << 20], stamp; stamp++;
    { if (a >= 1) { int v = First[a - 1]; seen[v] = stamp; } }
    for (int k = 1, last = (a - 2) / 2; k <= last; k++) { if ((a & k) != 0) { int v = First[k] ^ First[a - 2 - k]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
