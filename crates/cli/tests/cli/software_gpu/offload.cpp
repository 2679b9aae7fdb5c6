// Enters a target region if it is given an argument.
#include <omp.h>

#include <cstdio>

int main(int argc, char **) {
    int on_host = 1;
    if (argc > 1) {
#pragma omp target map(from : on_host)
        on_host = omp_is_initial_device();
    }
    printf("ran on the %s\n", on_host ? "host" : "GPU");
}
