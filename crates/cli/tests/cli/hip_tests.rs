//! hip-tests' C++ interface, built and run as a user would.

use crate::support::{Project, assert_contains, stderr, stdout};

const CASES: &str = r#"
#include <performance_common.hh>
struct Body : Benchmark<Body> {
  void operator()(std::function<void(Body&)> body) { body(*this); }
  void timed(std::function<void()> work) { TIMED_SECTION(kTimerTypeCpu) { work(); } }
};
void idle(Body& body) { body.timed([] {}); }

TEST_CASE("known") {
  Body body;
  body.AddSectionName("a");
  body.RegisterModifier([&](float) { return 1.0f + body.current() * body.current(); });
  auto [mean, deviation, best, worst] = body.Run([](Body& it) {
    REQUIRE(it.time() == 0);
    idle(it);
    const float first = it.time();
    idle(it);
    REQUIRE(first > 0 && it.time() > first);
  });
  REQUIRE(best == 1 && worst >= mean && mean > deviation);
}
TEST_CASE("walk") {
  std::cout << GENERATE(1, 2);
  SECTION("a") {
    SECTION("b") { std::cout << GENERATE("x", "y"); }
    DYNAMIC_SECTION("c" << 1) { std::cout << "c"; }
  }
  SECTION("d") { std::cout << "d"; }
  std::cout << " ";
}
TEST_CASE("guards") {
  LinearAllocGuard3D<int> cube(3, 4, 5);
  LinearAllocGuard2D<int> plane(3, 4);
  REQUIRE(cube.width() == 12 && cube.depth() == 5 && plane.pitch() >= 12);
  HIP_CHECK(hipMemset3D(cube.pitched_ptr(), 1, cube.extent()));
  HIP_CHECK(hipEventRecord(EventsGuard(2)[1], StreamGuard(Streams::withFlags).stream()));
  HIP_CHECK_ERROR(hipSetDevice(99), hipErrorInvalidDevice);
  REQUIRE_FALSE(1_GB != 1073741824);
}
TEST_CASE("bad untimed") { Body().Run([](Body&) {}); }
TEST_CASE("bad call") { Body().Run([](Body& it) { it.timed([] { HIP_CHECK(hipSetDevice(99)); }); }); }
TEST_CASE("bad nesting") { Body().Run([](Body& it) { it.timed([&] { idle(it); }); }); }
TEST_CASE("bad counts") { Body().Configure(0, 1); }
TEST_CASE("bad claim") { REQUIRE(1 + 1 == 3); }
"#;

/// One test, since building the program takes longer than all its runs.
#[test]
fn prints_hip_tests_line_or_says_why_not() {
    let project = Project::new(&[("cases.cc", CASES)]);
    project.rocspec(&["build", "cases.cc", "-o", "cases"]).assert().success();
    let run = |words: &[&str]| project.rocspec(&["run", "--", "./cases"]).args(words).assert();

    // The samples are 1, 2 and 5 ms.
    let prefix = format!("\r{:110}\t|\t", "known/a/3/2");
    let line = "Average time: 2.666667 ms, Standard deviation: 1.699673 ms, \
                Fastest: 1.000000 ms, Slowest: 5.000000 ms\n";
    let plain = run(&["known", "-I", "3", "--warmups=2"]).success();
    assert_eq!(stdout(&plain), format!("{prefix}{line}"));
    assert_contains(&stderr(&plain), "these times are simulated");
    let steps = [
        "warmup: [50%]",
        "warmup: [100%]",
        "measurement: [33%]",
        "measurement: [66%]",
        "measurement: [100%]",
        line,
    ];
    assert_eq!(
        stdout(&run(&["kn*", "-I3", "-W2", "-P"]).success()),
        steps.map(|step| format!("{prefix}{step}")).concat()
    );
    let quiet = run(&["known", "walk", "guards", "-S", "-P"]).success();
    assert_eq!(stdout(&quiet), "1x 1y 1c 1d 2x 2y 2c 2d ");

    let failed = run(&["bad *"]).code(1);
    assert_eq!(stdout(&failed), "");
    for message in [
        "bad untimed: the benchmark's body has no timed section",
        "`hipSetDevice(99)` gave hipErrorInvalidDevice",
        "bad nesting: a timed section began before the last one had ended",
        "bad counts: Configure takes at least 1 iteration",
        "`1 + 1 == 3` is false",
    ] {
        assert_contains(&stderr(&failed), message);
    }
    for (words, message) in [
        (["-I", "0"], "-I (--iterations) takes a whole number from 1 to 10000000, not `0`"),
        (["-I", "5x"], "not `5x`"),
        (["-W", "many"], "-W (--warmups) takes a whole number"),
        (["known", "knwon"], "no test case fits `knwon`"),
        (["known", "--fast"], "--help lists the options"),
    ] {
        let refused = run(&words).code(2);
        assert_eq!(stdout(&refused), "");
        assert_contains(&stderr(&refused), message);
    }
}
