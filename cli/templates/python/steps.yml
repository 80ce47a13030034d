      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      # Install your wallet's own dependencies here too.
      - run: pip install --no-index --find-links conformance/vendor plan-conformance==@VERSION@
