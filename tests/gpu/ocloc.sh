#!/usr/bin/env bash
# Compiles every kernel, in the shape that GPUs run, with Intel's own compiler for two generations of laptop
# graphics. Any warning fails, a spilled register among them.
set -euo pipefail
kernels=$(realpath "$(dirname "$0")/../../kernels")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

variants() {
    grep -lE '^(KERNEL|kernel) void' "$kernels"/*.cl | while read -r file; do
        if [[ $file != */frame.cl ]]; then
            echo "$file"
            continue
        fi
        for type in 1 2 3 4; do
            for steps in 1 2 3 4 8 14 15; do echo "$file -DTYPE=$type -DSTEPS=$steps"; done
        done
    done
}

compile() {
    local device=$1 file=$2 log
    shift 2
    if ! log=$(ocloc compile -q -file "$file" -device "$device" -out_dir "$(mktemp -d -p "$scratch")" \
        -options "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -Werror -I $kernels -DCPU_SHAPE=0 $*" 2>&1) || grep -qi warning <<<"$log"; then
        printf '%s %s on %s:\n%s\n' "$file" "$*" "$device" "$log"
        return 1
    fi
}
export -f compile
export kernels scratch

for device in kbl tgllp; do
    variants | xargs -P "$(nproc)" -L 1 bash -c 'compile "$@"' _ "$device"
    echo "ocloc: $(variants | wc -l) programs compile for $device"
done
