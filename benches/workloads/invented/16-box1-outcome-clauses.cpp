#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 22189;
int data[size + 10];
bool First[size + 1];
bool Second[size + 1];

inline bool solveFirst(int a) {
    
    for (int k = 2, last = min(a, 9); k <= last; k++) { int v = Second[a / k]; if (!v) return true; }
    for (int k = 1, last = a / 2; k <= last; k++) { int v = Second[a - 2 * k]; if (!v) return true; }
    for (int k = 1, last = a; k <= last; k++) { if (2 * k != a) { int v = First[a - k]; if (!v) return true; } }
    for (int k = 2, last = min(a, 9); k <= last; k++) { int v = Second[a / k]; if (!v) return true; }
    return false;
}

inline bool solveSecond(int a) {
    
    for (int k = 1, last = isqrt(a); k <= last; k++) { int v = First[a - k * k]; if (!v) return true; }
    for (int k = 1, last = a / 2; k <= last; k++) { int v = First[a - 2 * k]; if (!v) return true; }
    for (int k = 1, last = a; k <= last; k++) { int v = First[a - k]; if (!v) return true; }
    for (int k = 0, last = bit_length(a) - 1; k <= last; k++) { int v = First[a - (1 << k)]; if (!v) return true; }
    return false;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) {
        First[a] = solveFirst(a); Second[a] = solveSecond(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
