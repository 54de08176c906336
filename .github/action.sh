#!/usr/bin/env bash
# The last step of action.yml, which passes its inputs in the environment.
set -uo pipefail

# Prints what to compare a pull request with, once the clone has the history for that.
# Prints nothing if that cannot be fetched.
event_base() {
	local base=$EVENT_BASE head fetch
	head=$(git rev-parse HEAD) || return
	fetch=(--unshallow origin "$head" "$base")
	# GitHub checks out a merge into the branch's latest commit, which may be later than the event's.
	if [[ $GITHUB_EVENT_NAME == pull_request && $head == "$GITHUB_SHA" ]]; then
		base=HEAD^ fetch=(--depth=2 origin "$head")
	fi
	git merge-base HEAD "$base" &>/dev/null || git fetch --quiet --no-tags "${fetch[@]}" >&2
	git merge-base HEAD "$base" &>/dev/null && echo "$base"
}

run=("$KRMPIPE" "$INPUT_COMMAND")
case $INPUT_COMMAND in
check | diff)
	since=$INPUT_SINCE
	if [[ -n $since && $since == "$EVENT_BASE" ]] && ! since=$(event_base); then
		echo '::warning::The base of the pull request is not in the clone and cannot be fetched, so nothing is compared with it. Check out with fetch-depth: 0.'
	fi
	[[ -z $since ]] || run+=("--since=$since")
	;;
render | fix) run+=(--check) ;;
*)
	echo '::error::command must be check, diff, render or fix'
	exit 2
	;;
esac

paths=()
while read -r line; do [[ -z $line ]] || run+=("$line"); done <<<"$INPUT_ARGS"
while read -r line; do [[ -z $line ]] || paths+=("$line"); done <<<"$INPUT_PATHS"
((${#paths[@]})) || paths=(.)

folder=$(mktemp -d "$RUNNER_TEMP/krmpipe-report.XXXXXX") || exit 2
report=$folder/report.md worst=0

# Runs the command on some paths, and adds to the report.
report_on() {
	: >"$folder/part.md"
	if [[ $INPUT_COMMAND == diff ]]; then
		"${run[@]}" --format=markdown -- "$@" | tee "$folder/part.md"
	else
		"${run[@]}" --format=github "--format=markdown=$folder/part.md" -- "$@"
	fi
	worst=$(($? > worst ? $? : worst))
	cat "$folder/part.md" >>"$report"
}

if [[ $INPUT_COMMAND == render ]]; then
	for path in "${paths[@]}"; do report_on "$path"; done
else
	report_on "${paths[@]}"
fi
echo "report=$report" >>"$GITHUB_OUTPUT"
[[ $INPUT_SUMMARY != true ]] || cat "$report" >>"$GITHUB_STEP_SUMMARY"
exit "$worst"
