name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Check out the licence files as links, on Windows too
        run: git config --global core.symlinks true
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --component rustfmt --target "$TARGET" && rustup default 1.95
      - name: Install the Linux tools, and allow user namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/package-release "$GITHUB_REF_NAME"
      - name: Try the packages, the whole suite, an old glibc and Alpine
        if: runner.os == 'Linux'
        run: |
          scripts/packaging/test dist
          tar -xzf dist/*.tar.gz --strip-components 1 -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/plan-conformance" run --network sealed --strict
          for image in centos:7 alpine:3; do
            docker run --rm --network none --volume "$RUNNER_TEMP:/suite:ro" "$image" \
              /suite/plan-conformance run --network routed --profile plan,fetch
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          # The other npm packages are the same on each platform, and are made below.
          path: |
            dist/*.tar.gz
            dist/*.whl
            dist/plan-conformance-*-*-*.tgz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: scripts/packaging/npm-launcher dist
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
