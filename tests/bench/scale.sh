#!/usr/bin/env bash
# Jobs of a real study's size, on one thread. Set BASELINE to another pkcov to time that beside it.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

normal='function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand()) }'

# study SUBJECTS LAG: two compartments, oral, ten samples, and twelve covariates of which four act.
study() {
    awk -v n="$1" -v lag="$2" "$normal"'
    function term(a, b, c) { return (k21 - a) / (b - a) / (c - a) * exp(-a * t) }
    BEGIN {
        srand(n)
        split("0.5 1 1.5 2 3 5 8 12 24 48", times)
        print "ID,TIME,AMT,DV,WT,CRCL,SMOK,FOOD,AGE,ALB,ALT,BILI,HGB,PLT,SEX,COMED"
        for (i = 1; i <= n; i++) {
            wt = 74 * exp(0.2 * normal()); crcl = 90 * exp(0.3 * normal())
            smok = rand() < 0.3; food = rand() < 0.5
            row = sprintf("%.1f,%d,%d,%d,%d,%.1f,%d,%.1f,%.1f,%d,%d,%d", wt, crcl, smok, food,
                20 + 60 * rand(), 42 + 4 * normal(), 25 * exp(0.4 * normal()), 10 * exp(0.4 * normal()),
                14 + 1.3 * normal(), 250 + 40 * normal(), rand() < 0.5, rand() < 0.25)
            cl = 5 * (wt / 70) ^ 0.75 * sqrt(crcl / 90) * (1 + 0.3 * smok) * exp(0.25 * normal())
            v = 30 * wt / 70 * exp(0.25 * normal()); q = 8 * exp(0.25 * normal())
            k21 = q / 60 / exp(0.25 * normal()); ka = 1.5 * (1 - 0.35 * food) * exp(0.35 * normal())
            sum = (cl + q) / v + k21; fast = (sum + sqrt(sum ^ 2 - 4 * cl / v * k21)) / 2; slow = sum - fast
            delay = lag * exp(0.25 * normal())
            print i ",0,100,.," row
            for (j = 1; j <= 10; j++) {
                time = sprintf("%.2f", times[j] * exp(0.03 * normal())); t = time - delay
                y = t < 0 ? 0 : 100 * ka / v * (term(ka, fast, slow) + term(fast, ka, slow) + term(slow, ka, fast))
                y = y * (1 + 0.12 * normal()) + 0.004 * normal()
                printf "%d,%s,0,%.4g,%s\n", i, time, y < 0.001 ? 0.001 : y, row
            }
        }
    }'
}

# covariates ROWS COLUMNS MISSING: eight factors behind them, and every tenth a category.
covariates() {
    awk -v rows="$1" -v width="$2" -v missing="$3" "$normal"'
    BEGIN {
        srand(width)
        for (k = 0; k < 8 * width; k++) loading[k] = 0.3 * normal()
        for (i = 0; i <= rows; i++) {
            printf "%s", i ? i : "ID"
            for (k = 0; k < 8; k++) factor[k] = normal()
            for (j = 0; j < width; j++) {
                x = normal()
                for (k = 0; k < 8; k++) x += factor[k] * loading[8 * j + k]
                cell = j % 10 == 9 ? (x < -0.5 ? "a" : x < 0.7 ? "b" : "c") : sprintf("%.2f", exp(3 + 0.3 * x))
                printf ",%s", !i ? "X" j : rand() < missing ? "NA" : cell
            }
            print ""
        }
    }'
}

job() {
    measure "$@" --threads 1
    [[ -z ${BASELINE:-} ]] || program=$BASELINE measure "    the baseline" "${@:2}" --threads 1
}

study 100 0 >"$work/100.csv"
study 1000 0 >"$work/1000.csv"
study 100 0.35 >"$work/lag.csv"
two=(--compartments 2 --absorption first-order)
five=CL,V,Q,V2,KA
job "search: 60 candidates, 100 subjects" search "$work/100.csv" "${two[@]}" --iiv $five
job "search: the same, 1,000 subjects" search "$work/1000.csv" "${two[@]}" --iiv $five
job "search: 100 subjects and 5 bootstrap searches" search "$work/100.csv" "${two[@]}" --iiv $five \
    --bootstrap 5 --table stability
measure "search: 100 subjects with a random effect on the lag" search "$work/lag.csv" "${two[@]}" \
    --iiv $five,LAG --lag --threads 1
job "fit: 1,000 subjects" fit "$work/1000.csv" "${two[@]}"
job "fit: with a block of five etas" fit "$work/1000.csv" "${two[@]}" --iiv $five --block $five
job "fit: with three compartments" fit "$work/1000.csv" --compartments 3 --absorption first-order

for shape in "200 0" "498 0" "221 0.05"; do
    read -r width missing <<<"$shape"
    covariates 2000 "$width" "$missing" >"$work/wide.csv"
    job "generate: $width covariates, a share of $missing missing" generate "$work/wide.csv"
done
for rows in 10000 100000; do
    covariates $rows 23 0 >"$work/long.csv"
    job "compare: $rows subjects by 23 covariates" compare "$work/long.csv" --methods bs,mvnd,cd,seq
done
