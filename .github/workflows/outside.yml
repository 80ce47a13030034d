name: Newest outside packages

on:
  schedule:
    - cron: "41 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  published:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - name: List the packages that have a published result
        id: list
        run: |
          names=$(git ls-files 'reports/published/outside/*.json' | jq -Rnc '[inputs | split("/")[-1] | rtrimstr(".json")]')
          echo "names=$names" >> "$GITHUB_OUTPUT"

  # The log is public, and a package's makers must hear of a new weakness first. So this job uploads
  # no file, and --public-log holds back a result that an attacker could use.
  newest:
    needs: published
    if: needs.published.outputs.names != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        name: ${{ fromJSON(needs.published.outputs.names) }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The job runs code that nobody here has read.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/run-outside --newest --public-log "$NAME"
        env:
          NAME: ${{ matrix.name }}
