#!/usr/bin/env bash
# Compiles every kernel, in the shape that GPUs run, with Intel's own compiler for two generations of laptop
# graphics. Any warning fails, and so does a kernel that exceeds the limits below. With -v, it prints what each
# program uses.
set -euo pipefail
verbose=${1:-}
kernels=$(realpath "$(dirname "$0")/../../kernels")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

variants() {
    grep -lE '^(KERNEL|kernel) void' "$kernels"/*.cl | while read -r file; do
        if [[ $file == */speckle.cl ]]; then
            for radius in 1 3 5 31; do echo "$file -DRADIUS=$radius"; done
            continue
        elif [[ $file == */roi_sums.cl ]]; then
            printf '%s\n' "$file" "$file -DPAIRED"
            continue
        elif [[ $file != */frame.cl ]]; then
            echo "$file"
            continue
        fi
        for type in 1 2 3 4; do
            for steps in 1 2 3 4 8 14 15; do echo "$file -DTYPE=$type -DSTEPS=$steps"; done
            for steps in 3 4 14 15; do echo "$file -DTYPE=$type -DSTEPS=$steps -DBUS=1"; done
        done
    done
}

# The values of a field in the description of the program's kernels, smallest first, or 0.
field() {
    { grep -aoP "^ +$1: +\K\d+" "$2" || echo 0; } | sort -n
}

compile() {
    local device=$1 file=$2 out log
    shift 2
    out=$(mktemp -d -p "$scratch")
    if ! log=$(ocloc compile -q -file "$file" -device "$device" --format zebin -out_dir "$out" -output program -output_no_suffix \
        -options "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -Werror -I $kernels -DCPU_SHAPE=0 $*" 2>&1) || grep -qi warning <<<"$log"; then
        printf '%s %s on %s:\n%s\n' "$file" "$*" "$device" "$log"
        return 1
    fi

    local simd local_bytes spilled_bytes
    simd=$(field simd_size "$out/program" | head -n 1)
    local_bytes=$(field slm_size "$out/program" | tail -n 1)
    grep -a -A 2 'type: *scratch' "$out/program" >"$out/scratch" || true
    spilled_bytes=$(field size "$out/scratch" | tail -n 1)
    local uses="${file##*/} $* on $device: SIMD $simd, $local_bytes bytes of local memory, $spilled_bytes spilled"
    # The driver rounds local memory up to a power of two, so beyond 16 KiB only two groups run at once.
    if ((simd < 16 || local_bytes > 16384 || spilled_bytes > 0)); then
        echo "Over the limit: $uses"
        return 1
    fi
    [[ -z $verbose ]] || echo "$uses"
}
export -f compile field
export kernels scratch verbose

for device in kbl tgllp; do
    variants | xargs -P "$(nproc)" -L 1 bash -c 'compile "$@"' _ "$device"
    echo "ocloc: $(variants | wc -l) programs compile for $device"
done
