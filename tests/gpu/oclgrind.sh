#!/usr/bin/env bash
# oclgrind.sh BUILD_DIR: runs the pipeline under Oclgrind, with every strategy and both loop shapes, looking for
# stray accesses, races and misuse of the API. Oclgrind exits 0 on all of those, so its log decides.
set -euo pipefail
tests=$1/gpu_tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch

log_is_clean() {
    local log=$scratch/log
    rm -f "$log"
    oclgrind --check-api --data-races --log "$log" "$tests" --gtest_brief=1 "$@" || exit
    head -n 30 "$log"
    [[ -e $log && ! -s $log ]]
}

if log_is_clean --gtest_also_run_disabled_tests --gtest_filter='PlantedFault.*' >"$scratch/planted"; then
    echo "Oclgrind missed a planted fault" >&2
    exit 1
fi
grep -m 1 'Invalid write' "$scratch/planted" | sed 's/^/Planted fault found: /'

log_is_clean --gtest_filter='*OnSmallFrames*:*EachMatchesTheReference*:Display.*:*Transfer.ASwitch*:*Transfer.ASlot*'
