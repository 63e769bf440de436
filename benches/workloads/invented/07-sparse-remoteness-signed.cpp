#include <algorithm>
#include <cmath>
#include <cstdio>
#include <unordered_map>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 3919;
int data[size + 10];
int ask(long long a);

inline int solveFirst(long long a) {
    int even = 1 << 30, odd = -1;
    { if (a >= 2) { int v = ask((a - 0) / 2); if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    { if (a >= 5) { int v = ask((a - 0) / 5); if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    { if (a >= 7) { int v = ask((a - 0) / 7); if (v & 1) odd = std::max(odd, v); else even = min(even, v); } }
    return 1 + (even < 1 << 30 ? even : odd);
}

int ask(long long a) {
    static std::unordered_map<long long, int> memo;
    if (auto found = memo.find(a); found != memo.end()) return found->second;
    return memo[a] = solveFirst(a);
}

int main() {
    long long total = 0;
    for (long long i = 1; i <= size; i++) {
        total += 1LL * ask(1000000000000 / (1 + i % 61) + i * 589321) * ((3 * i) & 1023);
    }
    printf("%lld\n", total);
}
