# shellcheck shell=bash
# Shared by the benchmarks, which run in the build folder and print: job, seconds, peak memory.

bench=$(dirname "${BASH_SOURCE[0]}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure LABEL ARGUMENTS... times pkcov, start-up and writing included: the best of up to 7 runs.
measure() {
    local label=$1 best spent start took
    shift
    start=${EPOCHREALTIME/[.,]/}
    /usr/bin/time -f %M -o "$work/memory" "${program:-./pkcov}" "$@" >"$work/out" 2>"$work/err" ||
        { cat "$work/err" >&2; return 1; }
    best=$((${EPOCHREALTIME/[.,]/} - start))
    spent=$best
    for _ in {1..6}; do
        ((spent < 3000000)) || break
        start=${EPOCHREALTIME/[.,]/}
        "${program:-./pkcov}" "$@" >"$work/out" 2>"$work/err"
        took=$((${EPOCHREALTIME/[.,]/} - start))
        ((took > best)) || best=$took
        spent=$((spent + took))
    done
    printf '%-64s %4d.%04d s %6d MB\n' "$label" $((best / 1000000)) $((best % 1000000 / 100)) \
        $(($(<"$work/memory") / 1024))
}

# peer SCRIPT ARGUMENTS... runs an R script of this folder, which prints "label<TAB>seconds" lines.
peer() {
    local script=$1
    shift
    if ! command -v "${RSCRIPT:-Rscript}" >/dev/null; then
        echo "$script: skipped, as R is not installed"
        return
    fi
    OPENBLAS_NUM_THREADS=1 "${RSCRIPT:-Rscript}" "$bench/$script" "$@" |
        awk -F '\t' 'NF == 2 { printf "%-64s %9.4f s\n", $1, $2; next } { print }'
}
