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
    bool moved = false;
    for (int k = 0, last = size - 1; k <= last; k++) { if (((a >> k) & 1) == 1) { int v = First[a & ~((1 << k) | (1 << (data[k + 0] % size)))]; if (!v) return true; moved = true; } }
    for (int k = 0, last = size - 2; k <= last; k++) { if (((a >> k) & 3) == 3) { int v = First[a ^ (1 << k)]; if (!v) return true; moved = true; } }
    return !moved;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= (1 << size) - 1; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
