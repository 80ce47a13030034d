name: Conformance

on:
  push:
  pull_request:
  schedule:
    - cron: "41 3 * * *"

permissions:
  contents: read

jobs:
  # A change runs the written cases, and each night runs the fuzzer. Both fail only on what
  # conformance/known-failures.txt does not list.
  conformance:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
