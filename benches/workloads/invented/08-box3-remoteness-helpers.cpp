#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 143;
int data[size + 10];
int First[size + 1][size + 1][size + 1];
int Second[size + 1][size + 1][size + 1];

inline int solveFirst(int a, int b, int c) {
    int even = 1 << 30, odd = -1;
    for (int k = 1, last = isqrt(a); k <= last; k++) { int v = Second[a - k * k][b][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    for (int k = 1, last = min(a, size - c); k <= last; k++) { int v = Second[a - k][b][c + k]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    { if (a >= 4 and b >= 3) { int v = Second[a - 4][b - 3][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    for (int k = 0, last = bit_length(b) - 1; k <= last; k++) { int v = Second[a][b - (1 << k)][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    return 1 + (even < 1 << 30 ? even : odd);
}

inline int solveSecond(int a, int b, int c) {
    int even = 1 << 30, odd = -1;
    for (int k = 2, last = min(a, 9); k <= last; k++) { int v = Second[a / k][b][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    for (int k = 1, last = min(a / 2, min(b, b / 2)); k <= last; k++) { if (k % 2 != 0) { int v = First[a - 2 * k][b - k][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    for (int k = 1, last = min(b, size - c); k <= last; k++) { if (data[k] < 58) { int v = First[a][b - k][c + k]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    for (int k = 2, last = min(a, 9); k <= last; k++) { int v = Second[a / k][b][c]; if (v & 1) odd = std::max(odd, v); else even = min(even, v); }
    return 1 + (even < 1 << 30 ? even : odd);
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) for (int c = 0; c <= size; c++) {
        First[a][b][c] = solveFirst(a, b, c); Second[a][b][c] = solveSecond(a, b, c); total += 1LL * First[a][b][c] * ((3 * a + 7 * b + 11 * c) & 1023);
    }
    printf("%lld\n", total);
}
