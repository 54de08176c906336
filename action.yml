name: krmpipe
description: Check kpt packages, kustomizations and manifests, and annotate the lines at fault.
inputs:
  command:
    description: check, render or fix. The last two run with --check, so nothing is written.
    default: check
  paths:
    description: The paths, one on each line. render runs once for each.
    default: .
  args:
    description: Further arguments, one on each line, such as --fail-on=warning.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        # The cache is keyed by a go.sum in the workspace, and the action's own lies outside it.
        cache: false
    - name: Build krmpipe
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/krmpipe/" ./cmd/krmpipe
    - name: Run krmpipe
      shell: bash
      # An input written into the script itself would be run as shell code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        run=("$RUNNER_TEMP/krmpipe/krmpipe" "$INPUT_COMMAND" --format=github)
        case $INPUT_COMMAND in
          check) ;;
          render | fix) run+=(--check) ;;
          *) echo '::error::command must be check, render or fix'; exit 2 ;;
        esac
        paths=()
        while read -r line; do [[ -z $line ]] || run+=("$line"); done <<<"$INPUT_ARGS"
        while read -r line; do [[ -z $line ]] || paths+=("$line"); done <<<"${INPUT_PATHS:-.}"
        [[ $INPUT_COMMAND == render ]] || exec "${run[@]}" -- "${paths[@]}"
        worst=0
        for path in "${paths[@]:-.}"; do
          "${run[@]}" -- "$path" || worst=$(($? > worst ? $? : worst))
        done
        exit "$worst"
