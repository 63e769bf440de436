#include <cstdio>
#include <initializer_list>
#include <unordered_map>

std::unordered_map<long long, int> memo;

int grundy(long long n) {
    if (auto it = memo.find(n); it != memo.end()) return it->second;
    unsigned seen = 0;
    for (int d : {2, 3, 5, 7, 11})
        if (n >= d) seen |= 1u << grundy(n / d);
    return memo[n] = __builtin_ctz(~seen);
}

int main() {
    long long checksum = 0;
    for (int k = 1; k <= 30; k++) checksum += grundy(1000000000000000000 - 12345678901234567 * k) * k;
    printf("%lld\n", checksum);
}
