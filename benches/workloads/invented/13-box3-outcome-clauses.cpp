#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 170;
int data[size + 10];
bool First[size + 1][size + 1][size + 1];

inline bool solveFirst(int a, int b, int c) {
    
    for (int k = 1, last = min(a, size - c); k <= last; k++) { int v = First[a - k][b][c + k]; if (!v) return true; }
    for (int k = 1, last = b / 2; k <= last; k++) { if (data[k] < 64) { int v = First[a][b - 2 * k][c]; if (!v) return true; } }
    { if (c >= 1) { int v = First[a][b][c - 1]; if (!v) return true; } }
    return false;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) for (int c = 0; c <= size; c++) {
        First[a][b][c] = solveFirst(a, b, c); total += 1LL * First[a][b][c] * ((3 * a + 7 * b + 11 * c) & 1023);
    }
    printf("%lld\n", total);
}
