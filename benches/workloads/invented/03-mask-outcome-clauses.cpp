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
    
    for (int k = 0, last = size - 1; k <= last; k++) { if (((a >> k) & 1) == 1) { int v = First[a & ~((1 << k) | (1 << (data[k + 7] % size)))]; if (!v) return true; } }
    for (int k = 0, last = size - 1; k <= last; k++) { if (((a >> k) & 1) == 1) { int v = First[a & ~((1 << k) | (1 << (data[k + 1] % size)))]; if (!v) return true; } }
    for (int k = 0, last = size - 1; k <= last; k++) { if (((a >> k) & 1) == 1) { int v = First[a & ~((1 << k) | (1 << (data[k + 2] % size)))]; if (!v) return true; } }
    return false;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= (1 << size) - 1; a++) {
        First[a] = solveFirst(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
