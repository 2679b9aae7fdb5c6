name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # .ci/installed/run does without the network in a namespace, which Ubuntu forbids by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Tests that fail on purpose must not annotate the change.
      - run: env -u GITHUB_ACTIONS bash .ci/run

  matrix:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
    steps:
      - uses: actions/checkout@v4
      - id: matrix
        env:
          # Real cards run only what has been merged; see docs/ci.md.
          ROCSPEC_CI_CARDS: ${{ github.event_name == 'push' && vars.ROCSPEC_CI_CARDS || '' }}
        run: |
          jobs=$(cargo xtask matrix)
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"

  test:
    name: ${{ matrix.name }}
    needs: matrix
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.matrix.outputs.jobs) }}
    # A pull request's own code made its matrix, so that has no say in where it runs.
    runs-on: ${{ github.event_name == 'push' && matrix.runner || 'ubuntu-24.04' }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # A self-hosted runner keeps its own caches.
      - if: runner.environment == 'github-hosted'
        uses: Swatinem/rust-cache@v2
        with:
          shared-key: rocspec
      - uses: ./
        with:
          toolchain: ${{ matrix.backend == 'sim' }}
          cache: ${{ runner.environment == 'github-hosted' }}
      - name: Run the manifests
        env:
          NAME: ${{ matrix.name }}
          BACKEND: ${{ matrix.backend }}
          ARCH: ${{ matrix.arch }}
          SHARD: ${{ matrix.shard }}
        run: |
          mkdir -p results
          unset GITHUB_ACTIONS # The job `report` annotates, once.
          rocspec test --manifest manifests --backend "$BACKEND" --arch "$ARCH" --shard "$SHARD" \
            --json "results/$NAME.json" --junit "results/$NAME.xml"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.name }}
          path: results/
          overwrite: true

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          toolchain: false
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - name: Merge the results
        run: rocspec report results/*.json --github --html report.html --junit report.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.*
          overwrite: true
      # The files cannot show that every shard of an architecture is missing.
      - if: needs.test.result != 'success'
        run: |
          echo "::error::A job of the matrix did not succeed."
          exit 1
