// What ordinary programs use beyond arithmetic. Usage: features FEATURE...
#include "atomics.h"
#include "calls.h"
#include "halves.h"
#include "lanes.h"
#include "memory.h"
#include "runtime.h"

int main(int argc, char** argv) {
    return run_features(argc, argv,
                        {{"atomics", atomics},
                         {"lanes", lanes},
                         {"halves", halves},
                         {"calls", calls},
                         {"malloc", heap},
                         {"printf", printing},
                         {"assert", failed_assertion},
                         {"exhaustion", exhaustion},
                         {"small-grid", small_grid},
                         {"full-grid", full_grid},
                         {"streams", streams},
                         {"peers", peers},
                         {"fork", forks}});
}
