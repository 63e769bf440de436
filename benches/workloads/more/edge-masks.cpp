#include <cstdio>
#include <unordered_map>
#include <vector>

std::vector<long long> touching;
std::unordered_map<long long, int> memo;

int grundy(long long left) {
    if (auto it = memo.find(left); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (long long rest = left; rest; rest &= rest - 1) seen |= 1ULL << grundy(left & ~touching[__builtin_ctzll(rest)]);
    return memo[left] = __builtin_ctzll(~seen);
}

int main() {
    std::vector<std::pair<int, int>> edges;
    for (int u = 0; u < 24; u++)
        for (int v = u + 1; v < 24; v++)
            if (v == u + 1 || v == (u * 7 + 5) % 24 || u == (v * 7 + 5) % 24) edges.push_back({u, v});
    for (auto [u, v] : edges) {
        touching.push_back(0);
        for (size_t j = 0; j < edges.size(); j++) {
            auto [x, y] = edges[j];
            if (x == u || x == v || y == u || y == v) touching.back() |= 1LL << j;
        }
    }
    printf("%zu %d\n", edges.size(), grundy((1LL << edges.size()) - 1));
}
