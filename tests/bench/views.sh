#!/usr/bin/env bash
# Every view of the workbench, on small, usual and ten-times data.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

./pkcov generate hypertension --subjects 9390 -o "$work/ten-times.csv" 2>/dev/null
# Ten copies of the study, under new subject numbers.
awk -F, -v OFS=, 'NR == 1 { print; next } { rows[NR] = $0 }
    END { for (copy = 0; copy < 10; copy++) for (i = 2; i <= NR; i++) { $0 = rows[i]; $1 += 100 * copy; print } }' \
    share/data/phenobarbital.csv >"$work/ten-times-pk.csv"

echo "== Workbench: small"
tests/bench/views volunteers theophylline
echo "== Workbench: usual"
tests/bench/views hypertension phenobarbital
echo "== Workbench: ten times"
tests/bench/views "$work/ten-times.csv" "$work/ten-times-pk.csv"
