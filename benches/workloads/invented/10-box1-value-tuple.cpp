#include <algorithm>
#include <cmath>
#include <cstdio>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 23057;
int data[size + 10];
int First[size + 1];
int Second[size + 1];

inline int solveFirst(int a) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 2, last = min(a, 9); k <= last; k++) { int v = Second[a / k]; seen[v] = stamp; }
    for (int k = 2, last = (a - 0) / 2; k <= last; k++) { int v = First[k] ^ Second[a - 0 - k]; seen[v] = stamp; }
    for (int k = 1, last = min(a, a / 3 + 1); k <= last; k++) { if (data[k] < 68) { int v = Second[a - k]; seen[v] = stamp; } }
    { if (a >= 1) { int v = First[a - 1]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

inline int solveSecond(int a) {
    static int seen[1 << 20], stamp; stamp++;
    for (int k = 1, last = a; k <= last; k++) { int v = First[a - k]; seen[v] = stamp; }
    for (int k = 1, last = isqrt(a); k <= last; k++) { int v = First[a - k * k]; seen[v] = stamp; }
    { if (a >= 1) { int v = Second[a - 1]; seen[v] = stamp; } }
    int m = 0; while (seen[m] == stamp) m++; return m;
}

int main() {
    for (long long i = 0; i < size + 10; i++) data[i] = (i * i * 7 + i * 31) % 1009 % 100;
    long long total = 0;
    for (int a = 0; a <= size; a++) {
        First[a] = solveFirst(a); Second[a] = solveSecond(a); total += 1LL * First[a] * ((3 * a) & 1023);
    }
    printf("%lld\n", total);
}
