#include <cstdio>
#include <vector>

const int SIZE = 2500;
bool won[SIZE + 1][SIZE + 1];
std::vector<int> divisors[SIZE + 1];

bool wins(int a, int b) {
    for (int d : divisors[b])
        if (d < a && !won[a - d][b]) return true;
    for (int d : divisors[a])
        if (d < b && !won[a][b - d]) return true;
    return false;
}

int main() {
    for (int d = 1; d <= SIZE; d++)
        for (int n = d; n <= SIZE; n += d) divisors[n].push_back(d);
    long long checksum = 0;
    for (int a = 1; a <= SIZE; a++)
        for (int b = 1; b <= SIZE; b++)
            if (!(won[a][b] = wins(a, b))) checksum += a + 2 * b;
    printf("%lld\n", checksum);
}
