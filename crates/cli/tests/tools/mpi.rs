//! A real MPI, on two ranks.

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] = &[("mpi::two_ranks_are_traced_apart", &["mpicc", "mpirun"], two_ranks)];

const PROGRAM: &str = r#"
#include <mpi.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>

int main(int argc, char** argv) {
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int share = 20 + rank;
    roctxMark(rank == 0 ? "leader" : "follower");
    roctxRangePush("reduce");
    MPI_Allreduce(&share, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    roctxRangePop();
    printf("sum %d\n", sum);
    return MPI_Finalize();
}"#;

const MANIFEST: &str = r#"
[[test]]
name = "reduce"
build = [["mpicc", "reduce.c", "-o", "{build}/reduce", "-lrocprofiler-sdk-roctx"]]
command = ["{build}/reduce"]
launcher = ["mpirun", "-np", "{ranks}"]
matrix.ranks = [1, 2]
xfail = [{ ranks = 1, reason = "there is no second rank" }]
timeout = "120s"
expect = [
  { marker = "reduce", per = { rank = 2 }, count = 1 },
  { marker = "follower", count = 1, each = { rank = 1 } },
  { stdout = "sum 41", count = 2 },
]"#;

fn two_ranks() {
    let project =
        Project::new(&[("manifests/mpi.toml", MANIFEST), ("manifests/reduce.c", PROGRAM)]);
    let mut command = project.rocspec(&["test"]);
    // Open MPI refuses root, which is who containers run as, and more ranks than cores.
    for variable in [
        "OMPI_ALLOW_RUN_AS_ROOT",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
        "OMPI_MCA_rmaps_base_oversubscribe",
    ] {
        command.env(variable, "1");
    }
    assert_contains(&stdout(&command.assert().success()), "2 passed");
}
