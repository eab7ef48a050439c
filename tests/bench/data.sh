#!/usr/bin/env bash
# Reading files, against R's read.csv and data.table's fread. Run in the build folder.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# A million subjects, shaped like a health survey.
awk 'BEGIN {
    srand(1)
    split("White Black Hispanic Asian Other", races)
    print "ID,AGE,WT,HT,SCR,ALB,SEX,RACE,HTN,CYCLE,SVYWT"
    for (i = 1; i <= 1000000; i++)
        printf "%d,%d,%.1f,%.1f,%s,%.1f,%s,%s,%d,%d,%.1f\n", i, 18 + 62 * rand(), 45 + 80 * rand(),
            145 + 50 * rand(), rand() < 0.05 ? "NA" : sprintf("%.2f", 0.5 + rand()), 3 + 2 * rand(),
            rand() < 0.5 ? "F" : "M", races[1 + int(5 * rand())], rand() < 0.3,
            2013 + 2 * int(3 * rand()), 50000 * rand()
}' >"$work/survey.csv"

# A million records as $TABLE writes them.
awk 'BEGIN {
    srand(2)
    for (i = 0; i < 1000000; i++) {
        if (i % 900 == 0)
            print "TABLE NO.  1\n ID          TIME        DV          WT          AGE         SEX"
        if (i % 20 == 0)
            subject = sprintf("%12.4E%12.4E%12.4E", 45 + 80 * rand(), int(18 + 62 * rand()), rand() < 0.5)
        printf "%12.4E%12.4E%12.4E%s\n", 1 + int(i / 20), i % 20, 100 * rand(), subject
    }
}' >"$work/records.tab"

# 2,000 columns.
awk 'BEGIN {
    srand(3)
    for (i = 0; i <= 2000; i++) {
        printf "%s", i ? i : "ID"
        for (j = 1; j < 2000; j++)
            printf i ? ",%.3f" : ",X%d", i ? rand() : j
        print ""
    }
}' >"$work/wide.csv"

megabytes() {
    echo "$(($(stat -c %s "$work/$1") >> 20)) MB"
}

measure "describe hypertension" describe hypertension --threads 1
measure "describe 1,000,000 rows by 11 columns, $(megabytes survey.csv)" \
    describe "$work/survey.csv" --threads 1
measure "the same on two threads" describe "$work/survey.csv" --threads 2
measure "the same with --derive and --where" describe "$work/survey.csv" --threads 1 \
    --derive 'EGFR=ckd_epi(AGE, SCR, SEX, "mg/dL")' --where 'AGE >= 65'
measure "describe a \$TABLE of 1,000,000 records, $(megabytes records.tab)" \
    describe "$work/records.tab" --threads 1
measure "describe 2,000 rows by 2,000 columns, $(megabytes wide.csv)" \
    describe "$work/wide.csv" --threads 1
peer data.R "$work/survey.csv"
