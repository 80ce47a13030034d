      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: cargo build --release --manifest-path conformance/Cargo.toml
      - name: Run the cases
        if: github.event_name != 'schedule'
        uses: ./conformance/vendor/plan-conformance
        with:
          adapter: @ADAPTER@
          arguments: --require plan --known-failures conformance/known-failures.txt
          out: conformance-results
      - name: Fuzz
        if: github.event_name == 'schedule'
        uses: ./conformance/vendor/plan-conformance
        with:
          command: fuzz
          adapter: @ADAPTER@
          arguments: --seconds 1800 --known-failures conformance/known-failures.txt
          out: conformance-results
