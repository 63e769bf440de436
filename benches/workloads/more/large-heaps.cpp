#include <algorithm>
#include <array>
#include <cstdio>
#include <unordered_map>

std::unordered_map<long long, int> memo;

int grundy(std::array<int, 3> sizes) {
    std::sort(sizes.begin(), sizes.end());
    long long key = (sizes[0] * 1024LL + sizes[1]) * 1024 + sizes[2];
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (int i = 0; i < 3; i++) {
        for (int k = 1; k <= std::min(sizes[i], 8); k++) {
            auto next = sizes;
            next[i] -= k;
            seen |= 1ULL << grundy(next);
        }
        for (int j = 0; j < 3; j++)
            if (sizes[j] + 1 < sizes[i]) {
                auto next = sizes;
                next[i]--, next[j]++;
                seen |= 1ULL << grundy(next);
            }
    }
    return memo[key] = __builtin_ctzll(~seen);
}

int main() { printf("%d\n", grundy({3, 40, 420})); }
