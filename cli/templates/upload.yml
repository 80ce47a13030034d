      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: conformance
          path: conformance-results
