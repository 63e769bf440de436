#include <algorithm>
#include <cstdio>

const int A = 130, B = 131, C = 132;
short g[A + 1][B + 1][C + 1];
int seen[1024];

int main() {
    int stamp = 0;
    for (int a = 0; a <= A; a++)
        for (int b = 0; b <= B; b++)
            for (int c = 0; c <= C; c++) {
                stamp++;
                for (int x = 0; x < a; x++) seen[g[x][b][c]] = stamp;
                for (int y = 0; y < b; y++) seen[g[a][y][c]] = stamp;
                for (int z = 0; z < c; z++) seen[g[a][b][z]] = stamp;
                for (int k = 1; k <= std::min({a, b, c}); k++) seen[g[a - k][b - k][c - k]] = stamp;
                int mex = 0;
                while (seen[mex] == stamp) mex++;
                g[a][b][c] = mex;
            }
    printf("%d\n", g[A][B][C]);
}
