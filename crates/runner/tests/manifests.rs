//! The test target with which any crate can run manifests, under `cargo test` or `cargo nextest run`.

fn main() -> std::process::ExitCode {
    rocspec_runner::harness("tests/manifests")
}
