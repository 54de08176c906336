name: krmpipe
description: Check what a pull request does to kpt packages, kustomizations and manifests, and annotate the lines at fault.
inputs:
  command:
    description: check, diff, render or fix. The last two run with --check, so nothing is written.
    default: check
  since:
    description: The commit that check and diff compare with. By default the base of a pull request. If it is empty, all is checked.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  paths:
    description: The paths, one on each line. render runs once for each.
    default: .
  args:
    description: Further arguments, one on each line, such as --fail-on=warning.
    default: ""
  summary:
    description: Whether to add the report to the job's summary.
    default: "true"
outputs:
  report:
    description: The file that holds the report as Markdown, for a comment.
    value: ${{ steps.run.outputs.report }}
runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, and the action's source lies outside it.
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(command -v sha256sum || command -v shasum)
        hash=$(find go.mod go.sum cmd functions internal pkg -type f -print0 | LC_ALL=C sort -z | xargs -0 "$sum" | "$sum" | cut -c1-32)
        echo "key=krmpipe-$RUNNER_OS-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
        echo "folder=$RUNNER_TEMP/krmpipe-$hash" >>"$GITHUB_OUTPUT"
    - uses: actions/cache/restore@v6
      id: cache
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}
    - uses: actions/setup-go@v7
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        go-version: "1.26"
        cache: false
    - name: Build krmpipe
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
        FOLDER: ${{ steps.source.outputs.folder }}
      run: go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -ldflags='-s -w' -o "$FOLDER/" ./cmd/krmpipe
    # Saved now, since a job that fails on a finding would save nothing at its end.
    - uses: actions/cache/save@v6
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}
    - name: Run krmpipe
      id: run
      shell: bash
      # An input written into the script itself would be run as shell code.
      env:
        KRMPIPE: ${{ steps.source.outputs.folder }}/krmpipe
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SUMMARY: ${{ inputs.summary }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh"
