#!/usr/bin/env bash
# Fits, searches and exposure. Set RSCRIPT to an Rscript that has nlmixr2 to time the peer too.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sets=$bench/../pk/data
alone=(--threads 1 --covariance none)
two=(--compartments 2 --iiv "CL,V,Q,V2" --error proportional)
sizes=(--effect CL:WT:power --effect V:WT:power)

measure "fit: phenobarbital, final model" fit phenobarbital "${alone[@]}" --derive 'LOW=APGR<5' \
    --effect CL:WT:power:1=1 --effect V:WT:power:1=1 --effect V:LOW:categorical
measure "fit: warfarin" fit warfarin "${alone[@]}"
measure "fit: two compartments, 2,280 samples" fit "$sets/bolus_2cpt.csv" --where SD==1 \
    "${two[@]}" "${alone[@]}"
peer pk.R share/data "$sets"

measure "fit: two compartments, 6,960 samples" fit "$sets/infusion_2cpt.csv" "${two[@]}" "${alone[@]}"
awk -F, -v OFS=, 'NR == 1 { print; next } { row[NR] = $0 } END {
    for (copy = 0; copy < 10; copy++) for (i = 2; i <= NR; i++) { $0 = row[i]; $1 += 1000 * copy; print }
}' "$sets/infusion_2cpt.csv" >"$work/large.csv"
measure "fit: the same ten times" fit "$work/large.csv" "${two[@]}" "${alone[@]}"
measure "fit: the same ten times, all cores" fit "$work/large.csv" "${two[@]}" --covariance none
measure "fit: mavoglurant with a predictive check" fit mavoglurant --table percentiles

measure "search: mavoglurant, all cores" search mavoglurant
measure "search: 200 bootstrap searches on phenobarbital, all cores" search phenobarbital \
    --table stability
measure "search: advice from 200 simulated studies, all cores" search phenobarbital --table advice
measure "exposure: 1,000 subjects, with the fit" exposure warfarin "${sizes[@]}" --figure bands
measure "exposure: 100,000 subjects" exposure warfarin "${sizes[@]}" --subjects 100000
