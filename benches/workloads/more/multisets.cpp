#include <algorithm>
#include <cstdio>
#include <string>
#include <unordered_map>

std::unordered_map<std::string, int> memo;

int grundy(std::string sizes) {
    std::sort(sizes.begin(), sizes.end());
    if (auto it = memo.find(sizes); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (size_t i = 0; i < sizes.size(); i++) {
        std::string next = sizes;
        if (--next[i] == 0) next.erase(i, 1);
        seen |= 1ULL << grundy(next);
        for (size_t j = i + 1; j < sizes.size(); j++) {
            next = sizes;
            next[i] += next[j] - 1;
            seen |= 1ULL << grundy(next.erase(j, 1));
        }
    }
    return memo[sizes] = __builtin_ctzll(~seen);
}

int main() { printf("%d\n", grundy({1, 2, 3, 4, 5, 6, 7, 8, 9, 10})); }
