#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 3255;
int data[size + 10];
bool First[size + 1][size + 1];

inline bool solveFirst(int a, int b) {
    bool moved = false;
    { if (a < b and data[b - 1] >= data[a]) { int v = First[a][b - 1]; if (!v) return true; moved = true; } }
    for (int k = a, last = b - 1; k <= last; k++) { if (data[k] >= data[b - 1]) { int v = First[a][k]; if (!v) return true; moved = true; } }
    for (int k = a, last = min(b - 1, a + 18); k <= last; k++) { if (data[k] >= data[a]) { int v = First[k + 1][b]; if (!v) return true; moved = true; } }
    return !moved;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = size; a >= 0; a--) for (int b = a; b <= size; b++) {
        First[a][b] = solveFirst(a, b); total += 1LL * First[a][b] * ((3 * a + 7 * b) & 1023);
    }
    printf("%lld\n", total);
}
