      - name: Allow the suite's network namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: mkdir -p conformance-results
      - name: Run the cases
        if: github.event_name != 'schedule'
        run: >-
          @PROGRAM@ run --network sealed --require plan
          --known-failures conformance/known-failures.txt --json conformance-results/result.json
          -- @ADAPTER@
      - name: Post the summary
        if: always() && hashFiles('conformance-results/result.json') != ''
        run: >-
          @PROGRAM@ report conformance-results/result.json
          --markdown "$GITHUB_STEP_SUMMARY" --html conformance-results/report.html
      - name: Fuzz
        if: github.event_name == 'schedule'
        run: >-
          @PROGRAM@ fuzz --seconds 1800
          --known-failures conformance/known-failures.txt --out conformance-results/findings
          -- @ADAPTER@
