#!/usr/bin/env bash
# The selection study, beside the same closed form vectorised in R, and beside lme4.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

echo "== Selection"
measure "start-up alone" --version
for replicates in 1000 10000 100000; do
    measure "select, $replicates replicates, one thread" select --format csv --threads 1 --replicates $replicates
done
measure "select, 100000 replicates, two threads" select --format csv --threads 2 --replicates 100000
measure "select, 10000 replicates of 1000 to 100000 subjects" select --format csv --threads 1 --subjects 1e3,1e4,1e5
measure "advise volunteers, the table" advise volunteers --format csv --threads 1
measure "advise volunteers, with the search for a study size" advise volunteers --threads 1
measure "every figure of both papers, as SVG" figures "$work/figures"
peer selection.R
