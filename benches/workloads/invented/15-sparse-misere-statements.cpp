#include <algorithm>
#include <cmath>
#include <cstdio>
#include <unordered_map>
using std::min;
inline int popcount(int n) { return __builtin_popcount(n); }
inline int bit_length(int n) { return n ? 32 - __builtin_clz(n) : 0; }
inline int isqrt(int n) { return std::sqrt(n); }
const int size = 44193;
int data[size + 10];
bool ask(long long a);

inline bool solveFirst(long long a) {
    bool moved = false;
    { if (a >= 11) { int v = ask((a - 1) / 11); if (!v) return true; moved = true; } }
    { if (a >= 7) { int v = ask((a - 0) / 7); if (!v) return true; moved = true; } }
    { if (a >= 4) { int v = ask((a - 1) / 4); if (!v) return true; moved = true; } }
    return !moved;
}

bool ask(long long a) {
    static std::unordered_map<long long, bool> memo;
    if (auto found = memo.find(a); found != memo.end()) return found->second;
    return memo[a] = solveFirst(a);
}

int main() {
    long long total = 0;
    for (long long i = 1; i <= size; i++) {
        total += 1LL * ask(1000000000000 / (1 + i % 61) + i * 576403) * ((3 * i) & 1023);
    }
    printf("%lld\n", total);
}
