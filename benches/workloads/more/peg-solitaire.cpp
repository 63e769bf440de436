#include <cstdio>
#include <string>
#include <unordered_map>

std::unordered_map<std::string, int> memo;

int grundy(std::string& row) {
    if (auto it = memo.find(row); it != memo.end()) return it->second;
    unsigned long long seen = 0;
    for (size_t i = 0; i + 2 < row.size(); i++)
        if (row[i + 1] == 'o' && row[i] != row[i + 2]) {
            std::swap(row[i], row[i + 2]);
            row[i + 1] = '.';
            seen |= 1ULL << grundy(row);
            std::swap(row[i], row[i + 2]);
            row[i + 1] = 'o';
        }
    return memo[row] = __builtin_ctzll(~seen);
}

int main() {
    std::string row;
    for (int i = 0; i < 11; i++) row += ".oo";
    row += '.';
    printf("%d\n", grundy(row));
}
