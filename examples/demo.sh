#!/bin/sh
# Renders a good package and catches a broken one, on a temporary copy.
# KRMPIPE is the absolute path of the program; by default, the one that `make build` leaves.
set -eu

examples=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
program=${KRMPIPE:-$examples/../bin/krmpipe}

step() { printf '\n== %s\n' "$1"; }
fail() {
	echo "demo: $1" >&2
	exit 1
}
krmpipe() {
	printf '\n$ krmpipe %s\n' "$*"
	"$program" "$@"
}

[ -x "$program" ] || fail "there is no $program; run make build"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

step 'Set replicas to 5 and tag to 1.10. Only those values change, and 1.10 stays a string.'
cp -R "$examples/shop" shop
sed -e 's/replicas: .*/replicas: "5"/' -e 's/tag: .*/tag: "1.10"/' "$examples/shop/setters.yaml" >shop/setters.yaml
krmpipe render --diff shop
krmpipe render shop
grep -q 'replicas: 5 ' shop/deployment.yaml || fail 'the replicas were not set'
grep -q 'version: "1.10" ' shop/deployment.yaml || fail 'the tag was not set'

step 'Move the shop to another namespace. The subject of its RoleBinding follows.'
sed 's/namespace: shop/namespace: outlet/' "$examples/shop/Kptfile" >shop/Kptfile
krmpipe render --diff shop
krmpipe render shop
grep -q '^    namespace: outlet$' shop/rbac.yaml || fail 'the subject did not follow'

step 'Leave out a namespace. kpt live apply would wait for ever; this render fails.'
cp -R "$examples/missing-namespace/repaired" iam
cp "$examples"/missing-namespace/broken/* iam
status=0
report=$(krmpipe render iam 2>&1) || status=$?
printf '%s\n' "$report"
[ "$status" -eq 1 ] || fail "the render ended with status $status, not 1"
printf '%s\n' "$report" | grep -q '^iam/iam.yaml:.*\[namespace-missing\]' || fail 'the missing namespace was not caught'

step 'All went as expected.'
