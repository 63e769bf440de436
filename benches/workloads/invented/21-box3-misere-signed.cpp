#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 189;
int data[size + 10];
bool First[size + 1][size + 1][size + 1];
bool Second[size + 1][size + 1][size + 1];

inline bool solveFirst(int a, int b, int c) {
    bool moved = false;
    for (int k = 1, last = isqrt(c); k <= last; k++) { int v = Second[a][b][c - k * k]; if (!v) return true; moved = true; }
    for (int k = 1, last = c / 2; k <= last; k++) { if ((c & k) != 0) { int v = First[a][b][c - 2 * k]; if (!v) return true; moved = true; } }
    for (int k = 2, last = min(c, 9); k <= last; k++) { int v = First[a][b][c / k]; if (!v) return true; moved = true; }
    return !moved;
}

inline bool solveSecond(int a, int b, int c) {
    bool moved = false;
    for (int k = 1, last = min(b, size - c); k <= last; k++) { if ((b + k) % 2 != 0) { int v = First[a][b - k][c + k]; if (!v) return true; moved = true; } }
    for (int k = 0, last = bit_length(c) - 1; k <= last; k++) { int v = Second[a][b][c - (1 << k)]; if (!v) return true; moved = true; }
    { if (b >= 3) { int v = First[a][b - 3][c]; if (!v) return true; moved = true; } }
    return !moved;
}

int main() {
    long long total = 0;
    for (int a = 0; a <= size; a++) for (int b = 0; b <= size; b++) for (int c = 0; c <= size; c++) {
        First[a][b][c] = solveFirst(a, b, c); Second[a][b][c] = solveSecond(a, b, c); total += 1LL * First[a][b][c] * ((3 * a + 7 * b + 11 * c) & 1023);
    }
    printf("%lld\n", total);
}
