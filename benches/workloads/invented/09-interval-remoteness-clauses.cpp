#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 1187;
int data[size + 10];
int First[size + 1][size + 1];

inline int solveFirst(int a, int b) {
    int even = 1 << 30, odd = -1;
    for (int k = a, last = min(b - 1, a + 25); k <= last; k++) { if ((data[k] + data[a]) % 3 != 0) { int v = First[k + 1][b]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    for (int k = a, last = b - 1; k <= last; k++) { if (data[k] % 4 == data[b - 1] % 4) { int v = First[a][k]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    { if (a < b and (data[a] + data[b - 1]) % 3 != 0) { int v = First[a + 1][b]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    return 1 + (even < 1 << 30 ? even : odd);
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = size; a >= 0; a--) for (int b = a; b <= size; b++) {
        First[a][b] = solveFirst(a, b); total += 1LL * First[a][b] * ((3 * a + 7 * b) & 1023);
    }
    printf("%lld\n", total);
}
