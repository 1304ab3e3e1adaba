name: testfirst
description: Gate a pull request on its tests, or publish a badge and a monthly report.

inputs:
  command:
    description: check, verify, badge or report
    default: check
  args:
    description: More flags for the command, such as "--policy test-first", split at blanks
    default: ""
  comment:
    description: Whether check keeps one comment on the pull request up to date; it needs pull-requests write access
    default: "false"
  token:
    description: The token that writes the comment
    default: ${{ github.token }}
  month:
    description: The report's month, as YYYY-MM or "last"
    default: last
  publish-to:
    description: The branch that keeps the proofs, the badge and the report; if empty, nothing is pushed
    default: ""

outputs:
  folder:
    description: The folder that holds the proofs, the badge or the report
    value: ${{ steps.run.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Look for testfirst
      id: find
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        command -v testfirst && exit 0
        bin=$RUNNER_TEMP/testfirst-build/bin
        echo "$bin" >> "$GITHUB_PATH"
        bash "$GITHUB_ACTION_PATH/download" "$bin"
        [ -x "$bin/testfirst" ] && exit 0
        cd "$GITHUB_ACTION_PATH/../.."
        version=$(find Cargo.* src -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=testfirst-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-own}-$version" >> "$GITHUB_OUTPUT"

    - if: steps.find.outputs.key
      id: cache
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ runner.temp }}/testfirst-build

    - name: Build testfirst
      if: steps.find.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From our own folder, so that the audited project's Cargo settings are not read.
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        toolchain=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$toolchain" --profile minimal --no-self-update
        cargo "+$toolchain" install --locked --path . --root "$RUNNER_TEMP/testfirst-build"

    # Saved now, because a gate that fails would skip a save at the end of the job.
    - if: steps.find.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ runner.temp }}/testfirst-build

    - name: Run testfirst
      id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        INPUT_MONTH: ${{ inputs.month }}
        INPUT_PUBLISH_TO: ${{ inputs.publish-to }}
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        BEFORE_SHA: ${{ github.event.before }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      run: bash "$GITHUB_ACTION_PATH/run"
