#!/usr/bin/env bash
# Control streams: a linear system in closed form and as $DES, and two nonlinear ones beside nlmixr2.
# The data are synthetic. Set RSCRIPT to an Rscript that has nlmixr2 to time the peer too.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# simulate NAME writes 40 subjects on two oral doses, by small Euler steps.
simulate() {
    awk -v kind="$1" 'function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.283185 * rand()) }
    BEGIN {
        srand(1); print "ID,TIME,AMT,DV"; count = split("0.5 1 2 4 6 9 12 18 24 36 48", times)
        for (id = 1; id <= 40; id++) {
            ka = exp(0.3 * normal()); v = 30 * exp(0.25 * normal()); out = exp(0.3 * normal())
            gut = id % 2 ? 100 : 400; blood = side = t = 0; effect = 100 * out
            print id ",0," gut ",0"
            for (j = 1; j <= count; j++) {
                for (; t < times[j] - 1e-9; t += 0.002) {
                    c = blood / v; flow = kind == "linear" ? 4 * (c - side / 50) : 0
                    loss = kind == "saturable" ? 12 * out * c / (2 + c) : 3 * (kind == "linear" ? out : 1) * c
                    blood += 0.002 * (ka * gut - loss - flow); side += 0.002 * flow; gut -= 0.002 * ka * gut
                    effect += 0.002 * 0.2 * (100 * out * (1 - c / (1.5 + c)) - effect)
                }
                print id "," times[j] ",0," (kind == "turnover" ? effect : blood / v) * exp(0.12 * normal())
            }
        }
    }' >"$work/$1.csv"
}

# run NAME DATA STRUCTURE PK REST THETAS times a fit from round values, which ode.R has too.
run() {
    printf '%s\n' "\$PROBLEM $1" "\$INPUT ID TIME AMT DV" "\$DATA $2.csv IGNORE=@" "\$SUBROUTINES $3" \
        "\$PK" "KA=THETA(1)*EXP(ETA(1))" "V2=THETA(2)*EXP(ETA(2))" "S2=V2" "${4//;/$'\n'}" "${5//;/$'\n'}" \
        "\$THETA (0,1.5) (0,25) $6" "\$OMEGA 0.1 0.1 0.1" "\$SIGMA 0.04" \
        "\$ESTIMATION METHOD=1 INTERACTION" >"$work/run.mod"
    measure "fit: $1" fit "$work/run.mod" --threads 1 --covariance none
    tail -n 1 "$work/out"
}

for kind in linear saturable turnover; do
    simulate $kind
done
two="ADVAN13 TOL=6 "$'\n'"\$MODEL COMP=DEPOT COMP=CENTRAL"
level="\$ERROR;Y=F*(1+EPS(1))"
rates="CL=THETA(3)*EXP(ETA(3));Q=THETA(4);V3=THETA(5)"
gut="\$DES;C=A(2)/V2;DADT(1)=-KA*A(1)"
run "two compartments, ADVAN4" linear "ADVAN4 TRANS4" "$rates" "$level" "(0,2) (0,3) (0,40)"
run "the same as \$DES" linear "$two COMP=SIDE" "$rates" \
    "$gut;DADT(3)=Q*(C-A(3)/V3);DADT(2)=KA*A(1)-CL*C-Q*(C-A(3)/V3);$level" "(0,2) (0,3) (0,40)"
run saturable saturable "$two" "VM=THETA(3)*EXP(ETA(3));KM=THETA(4)" \
    "$gut;DADT(2)=KA*A(1)-VM*C/(KM+C);$level" "(0,10) (0,3)"
run turnover turnover "$two COMP=(EFFECT,DEFOBS)" "R0=THETA(3)*EXP(ETA(3));A_0(3)=R0" \
    "$gut;DADT(2)=KA*A(1)-3*C;DADT(3)=THETA(4)*(R0*(1-C/(THETA(5)+C))-A(3));$level" "(0,80) (0,0.3) (0,1)"

peer ode.R "$work"
