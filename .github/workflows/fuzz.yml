name: Nightly fuzzing

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [abi, caps, data_uri, envelope, plan, protocol, read_bundle, result_file, token_list, txkit, typed_data, url, web3mcp]
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --component llvm-tools && rustup default 1.95
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Take the corpus of the night before
        id: corpus
        uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus/${{ matrix.target }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.target }}-
      - run: scripts/fuzz-nightly 3600 ${{ matrix.target }}
      - name: Keep the corpus, also after a finding
        if: ${{ !cancelled() && steps.corpus.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: fuzz/corpus/${{ matrix.target }}
          key: ${{ steps.corpus.outputs.cache-primary-key }}
      - name: Save findings, the log and the merged corpus
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            fuzz/artifacts/${{ matrix.target }}
            fuzz/corpus/${{ matrix.target }}
            fuzz/coverage/lines.txt

  scenarios:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        wallet: [reference, typescript]
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - name: Build the TypeScript wallet
        if: matrix.wallet == 'typescript'
        run: scripts/build-typescript wallets/typescript
      - uses: ./
        with:
          command: fuzz
          # Each night and each shard has a seed of its own.
          arguments: --scenarios --seconds 3600 --seed ${{ github.run_number }}${{ matrix.shard }}
          adapter: ${{ matrix.wallet == 'typescript' && 'node wallets/typescript/dist/adapter.js' || '"$RUNNER_TEMP/plan-conformance/bin/plan-conformance" adapter' }}
      - name: Save the findings and the log
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: scenarios-${{ matrix.wallet }}-${{ matrix.shard }}
          path: conformance
