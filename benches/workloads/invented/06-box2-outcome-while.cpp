#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 962;
int data[size + 10];
bool First[size + 1][size + 1];

inline bool solveFirst(int a, int b) {
    
    for (int k = 1, last = min(a, b); k <= last; k++) { if (popcount(k) % 2 == 1) { int v = First[a - k][b - k]; if (!v) return true; } }
    for (int k = 1, last = a / 2; k <= last; k++) { int v = First[a - 2 * k][b]; if (!v) return true; }
    for (int k = 1, last = min(a / 2, a / 2); k <= last; k++) { if (popcount(k) % 2 == 1) { int v = First[a - 2 * k][b]; if (!v) return true; } }
    return false;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) {
        First[a][b] = solveFirst(a, b); total += 1LL * First[a][b] * ((3 * a + 7 * b) & 1023);
    }
    printf("%lld\n", total);
}
