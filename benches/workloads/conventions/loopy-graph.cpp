// The usual retrograde analysis: lists of predecessors, a count of open moves, and a queue.
#include <cstdint>
#include <cstdio>
#include <vector>

enum Outcome : char { Draw, Win, Loss };

int main() {
    const int size = 1000000, sinks = size / 20;
    std::vector<std::vector<int>> predecessors(size);
    std::vector<int> open(size), queue;
    int64_t seed = 1;
    for (int edge = 0; edge < 5000000; edge++) {
        int from = sinks + int64_t{edge} * (size - sinks) / 5000000;
        seed = seed * 48271 % 2147483647;
        predecessors[seed % size].push_back(from);
        open[from]++;
    }

    std::vector<Outcome> outcome(size, Draw);
    for (int v = 0; v < size; v++) {
        if (open[v] == 0) {
            outcome[v] = Loss;
            queue.push_back(v);
        }
    }
    for (size_t next = 0; next < queue.size(); next++) {
        int v = queue[next];
        for (int u : predecessors[v]) {
            if (outcome[u] == Draw && (outcome[v] == Loss || --open[u] == 0)) {
                outcome[u] = outcome[v] == Loss ? Win : Loss;
                queue.push_back(u);
            }
        }
    }

    int counts[3] = {};
    for (Outcome each : outcome) counts[each]++;
    std::printf("%d %d %d\n", counts[Win], counts[Loss], counts[Draw]);
}
