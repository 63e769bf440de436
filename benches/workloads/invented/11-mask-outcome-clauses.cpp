#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 24;
int data[size + 10];
bool First[1 << size];

inline bool solveFirst(int a) {
    
    for (int k = 0, last = size - 3; k <= last; k++) { if (((a >> k) & 7) == 5) { int v = First[a ^ (4 << k)]; if (!v) return true; } }
    for (int k = 0, last = size - 2; k <= last; k++) { if (((a >> k) & 3) == 2) { int v = First[a ^ (3 << k)]; if (!v) return true; } }
    return false;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= (1 << size) - 1; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
