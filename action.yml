name: Set up rocspec
description: Puts rocspec on PATH and installs the toolchain of its software GPU, and caches both

inputs:
  toolchain:
    description: Whether to install the software GPU's toolchain. A job on a card does not need it
    default: "true"
  cache:
    description: Whether to use GitHub's cache. A self-hosted runner keeps the toolchain anyway
    default: "true"

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      # hashFiles() sees only the workspace, in which this action need not lie.
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest() {
          find "$@" -name __pycache__ -prune -o -type f -print0 |
            LC_ALL=C sort -z | xargs -0 sha256sum /etc/os-release | sha256sum | cut -c 1-32
        }
        {
          echo "program=$RUNNER_TEMP/rocspec"
          echo "program-key=rocspec-program-$(digest Cargo.toml Cargo.lock cmake crates python)"
          echo "toolchain=${ROCSPEC_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/rocspec}/toolchains"
          echo "toolchain-key=rocspec-toolchain-$(digest crates/toolchain/src/install)"
        } >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/rocspec/bin" >> "$GITHUB_PATH"

    # Restored and saved in separate steps, so that a job whose tests fail still fills the cache.
    - id: program
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.program }}
        key: ${{ steps.find.outputs.program-key }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        PROGRAM: ${{ steps.find.outputs.program }}
      # Away from the workspace, whose rust-toolchain.toml and Cargo settings are not meant for this.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path crates/cli --root "$PROGRAM"
    - if: inputs.cache == 'true' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.program }}
        key: ${{ steps.find.outputs.program-key }}

    - id: toolchain
      if: inputs.toolchain == 'true' && inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.toolchain }}
        key: ${{ steps.find.outputs.toolchain-key }}
    - if: inputs.toolchain == 'true'
      shell: bash
      run: rocspec doctor --install --backend sim
    - if: inputs.toolchain == 'true' && inputs.cache == 'true' && steps.toolchain.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.toolchain }}
        key: ${{ steps.find.outputs.toolchain-key }}
