// A planted bug: the loop goes one element past what is mapped. The first region leaves a block of the
// full size in OpenMP's memory pool.
#include <vector>

int main() {
    constexpr int COUNT = 100;
    std::vector<int> values(COUNT);
    int* data = values.data();
    for (int mapped : {COUNT, COUNT - 1}) {
#pragma omp target teams distribute parallel for map(from : data[0 : mapped])
        for (int i = 0; i < COUNT; ++i) {
            data[i] = i;
        }
    }
}
