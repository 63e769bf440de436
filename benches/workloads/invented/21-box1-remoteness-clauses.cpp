#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 31403;
int data[size + 10];
int First[size + 1];

inline int solveFirst(int a) {
    int even = 1 << 30, odd = -1;
    for (int k = 1, last = a / 2; k <= last; k++) { if (k % 4 != 0) { int v = First[a - 2 * k]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    for (int k = 0, last = bit_length(a) - 1; k <= last; k++) { int v = First[a - (1 << k)]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    for (int k = 1, last = min(a, a / 2); k <= last; k++) { int v = First[a - k]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    return 1 + (even < 1 << 30 ? even : odd);
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
