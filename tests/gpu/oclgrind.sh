#!/usr/bin/env bash
# oclgrind.sh BUILD_DIR: runs the pipeline under Oclgrind, with every strategy and both loop shapes, looking for
# stray accesses, races and misuse of the API. Oclgrind exits 0 on all of those, so its log decides.
set -euo pipefail
tests=$1/gpu_tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset POCL_CACHE_DIR  # The tests then keep their cache in a folder that they remove.

log_is_clean() {
    local log
    log=$(mktemp -u -p "$scratch")
    oclgrind --check-api --data-races --log "$log" "$tests" --gtest_brief=1 "$@" || exit
    head -n 30 "$log"
    [[ -e $log && ! -s $log ]]
}

if log_is_clean --gtest_also_run_disabled_tests --gtest_filter='PlantedFault.*' >"$scratch/planted"; then
    echo "Oclgrind missed a planted fault" >&2
    exit 1
fi
grep -m 1 'Invalid write' "$scratch/planted" | sed 's/^/Planted fault found: /'

tests=$1/cells_tests log_is_clean --gtest_filter='*OnSmallFrames*'
tests=$1/motion_tests log_is_clean --gtest_filter='*OnSmallFrames*'

# Race detection runs on one core, so the tests go in two halves.
filter='*OnSmallFrames*:*EachMatchesTheReference*:Display.*:*Transfer.ASwitch*:*Transfer.ASlot*:*Direct.Says*:*Direct.Feeds*'
filter+='-Display.OnlyAnExactRepeatIsFlagged'  # It runs the others' kernels on many more frames.
export GTEST_TOTAL_SHARDS=2
GTEST_SHARD_INDEX=0 log_is_clean --gtest_filter="$filter" &
GTEST_SHARD_INDEX=1 log_is_clean --gtest_filter="$filter"
wait $!
