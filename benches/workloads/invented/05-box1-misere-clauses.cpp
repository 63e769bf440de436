#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 31567;
int data[size + 10];
bool First[size + 1];

inline bool solveFirst(int a) {
    bool moved = false;
    for (int k = 1, last = a; k <= last; k++) { int v = First[a - k]; if (!v) return true; moved = true; }
    { if (a >= 4) { int v = First[a - 4]; if (!v) return true; moved = true; } }
    return !moved;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
