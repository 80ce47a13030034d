name: plan-conformance
description: Tests a wallet that executes plans from MCP producers, and posts the summary
branding:
  icon: check-circle
  color: green

inputs:
  adapter:
    description: The command line of the built adapter, as bash reads it
    required: true
  command:
    description: "`run` for the written cases, or `fuzz`"
    default: run
  arguments:
    description: Further arguments of that command, such as `--require fetch --known-failures known.txt` or `--scenarios --seconds 3600`
    default: ""
  out:
    description: The folder for the result file, the JUnit file, the HTML page and the badges, or for the findings of `fuzz`
    default: conformance

outputs:
  result:
    description: The path of the result file
    value: ${{ steps.run.outputs.result }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" key'
    # Restored and saved in separate steps, since `actions/cache` saves nothing when a job fails.
    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/plan-conformance
        key: plan-conformance-${{ steps.source.outputs.key }}
    - id: anvil
      uses: actions/cache/restore@v4
      with:
        path: ~/.cache/plan-conformance
        key: plan-conformance-anvil-${{ steps.source.outputs.key }}
    - name: Install the suite, and allow sealed mode
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/plan-conformance
        key: ${{ steps.program.outputs.cache-primary-key }}
    - name: Run the suite
      id: run
      shell: bash
      env:
        ADAPTER: ${{ inputs.adapter }}
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
    - if: always() && steps.anvil.outputs.cache-hit != 'true' && steps.run.outputs.has-anvil == 'true'
      uses: actions/cache/save@v4
      with:
        path: ~/.cache/plan-conformance
        key: ${{ steps.anvil.outputs.cache-primary-key }}
