#!/usr/bin/env bash
# Times generate and compare, then their peers in R.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

cohort=(hypertension --columns "AGE,WT,SCR,SEX,RACE")
scored=(--format csv --threads 1)

measure "compare: CD, 30 replicates" compare "${cohort[@]}" --methods cd "${scored[@]}"
measure "compare: CD, 3,000 replicates" compare "${cohort[@]}" --methods cd --replicates 3000 "${scored[@]}"
measure "compare: CD, 3,000 replicates, 2 threads" \
    compare "${cohort[@]}" --methods cd --replicates 3000 --format csv --threads 2
for method in bs mvnd seq; do
    measure "compare: $method, 1,000 replicates" \
        compare "${cohort[@]}" --methods $method --replicates 1000 "${scored[@]}"
done
measure "compare: every method, with the joint score" compare hypertension --threads 1

for method in cd seq; do
    measure "generate: $method, 200,000 subjects" \
        generate "${cohort[@]}" --method $method --subjects 200000 --threads 1
done
for method in bs mvnd cd seq; do
    measure "generate: $method, a million subjects" \
        generate hypertension --method $method --subjects 1000000 --threads 1
done
measure "generate: seq, a million subjects, 2 threads" generate hypertension --subjects 1000000 --threads 2
measure "generate: 500 elderly, moderate impairment, half women" generate hypertension --subjects 500 \
    --range AGE=65:85 --require 'CRCL >= 30 & CRCL < 60' --quota SEX=F:0.5 --threads 1
measure "generate: a published table" generate hypertension.ini --threads 1

./pkcov generate hypertension --subjects 1000000 --exclude CRCL -o "$work/million.csv" 2>/dev/null
awk 'BEGIN {
    srand(1)
    for (row = 0; row <= 2000; row++) {
        shared = rand() + rand()
        for (c = 1; c <= 50; c++) {
            value = c % 10 ? sprintf("%.3f", exp(shared / 2 + rand())) : "L" int((shared / 4 + rand() / 2) * 30)
            printf "%s%s", row ? value : "V" c, c < 50 ? "," : "\n"
        }
    }
}' >"$work/wide.csv"
for method in mvnd cd seq; do
    measure "generate: $method, 1,000 from a source of a million" \
        generate "$work/million.csv" --method $method --subjects 1000 --threads 1
    measure "generate: $method, 2,000 of 50 covariates, five with 30 levels" \
        generate "$work/wide.csv" --method $method --threads 1
done

peer generation.R "$bench/../../share/data/hypertension.csv" "$work"
