#!/usr/bin/env bash
# Fits, searches and exposure. Set RSCRIPT to an Rscript that has nlmixr2 to time the peer too.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sets=$bench/../pk/data
outside=$bench/../../../shared/data/outside/pk
two=(--compartments 2 --absorption none --iiv "CL,V,Q,V2" --error proportional)
sizes=(--effect CL:WT:power --effect V:WT:power)

# The fits of tests/pk/test_nonmem.c, under the names that pk.R gives them.
fit() {
    measure "fit: $1" fit "${@:2}" --threads 1 --covariance none
}

fit pheno_base phenobarbital
fit pheno_block phenobarbital --block CL,V
fit pheno_block_expwt phenobarbital --block CL,V --effect CL:WT:exponential
fit pheno_final phenobarbital --derive 'LOW=APGR<5' --effect CL:WT:power:1=1,V:WT:power:1=1,V:LOW
fit pheno_scm_base phenobarbital --error additive
fit pheno_scm_final phenobarbital --error additive --effect CL:WT,V:WT
fit warfarin warfarin
if [[ -d $outside ]]; then
    fit bauer402 "$outside/bauer402.csv" "${two[@]}"
    fit bauer504 "$outside/bauer501.csv" --absorption none --block CL,V --error proportional "${sizes[@]}" \
        --effect CL:AGE:power,V:AGE:power,CL:SEX,V:SEX
    fit mox_lag "$outside/mox_xpose.csv" --lag --error combined-sd \
        --effect CL:CLCR:linear:65,V:WT:power:1=1
    fit mox_ss_reset "$outside/mox_resmod.txt" --absorption first-order --block CL,V \
        --error proportional
    measure "search: PsN's 35 fits, all cores" search "$outside/pheno_ch.csv" --absorption none --error additive \
        --candidates CL:APGR:categorical,CL:CV1,CL:WGT,V:CV2,V:CVD1,V:WGT --forward 0.4 \
        --backward 0.001
fi
fit oral_1cpt_sd "$sets/oral_1cpt.csv" --where SD==1 --absorption first-order --error proportional
fit bolus_2cpt_sd "$sets/bolus_2cpt.csv" --where SD==1 "${two[@]}"
fit infusion_2cpt_all "$sets/infusion_2cpt.csv" "${two[@]}"

awk -F, -v OFS=, 'NR == 1 { print; next } { row[NR] = $0 } END {
    for (copy = 0; copy < 10; copy++) for (i = 2; i <= NR; i++) { $0 = row[i]; $1 += 1000 * copy; print }
}' "$sets/infusion_2cpt.csv" >"$work/large.csv"
fit "the same ten times" "$work/large.csv" "${two[@]}"
measure "fit: the same ten times, all cores" fit "$work/large.csv" "${two[@]}" --covariance none
measure "fit: mavoglurant with a predictive check" fit mavoglurant --table percentiles

measure "search: mavoglurant, all cores" search mavoglurant
measure "search: 200 bootstrap searches on phenobarbital, one thread" search phenobarbital \
    --table stability --threads 1
measure "search: the same, all cores" search phenobarbital --table stability
measure "search: advice from 200 simulated studies, all cores" search phenobarbital --table advice
for method in frem lasso gam wald; do
    measure "search: $method on phenobarbital, all cores" search phenobarbital --method $method
done
measure "design: 500 trials of 50 subjects, all cores" design warfarin "${sizes[@]}" --subjects 50 --replicates 500
measure "exposure: 1,000 subjects, with the fit" exposure warfarin "${sizes[@]}" --figure bands
measure "exposure: 100,000 subjects" exposure warfarin "${sizes[@]}" --subjects 100000

peer pk.R share/data "$sets" "$outside"
