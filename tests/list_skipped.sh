#!/usr/bin/env bash
# Prints "PROGRAM: SUITE.TEST: REASON" for each test that the last ctest in BUILD_DIR skipped.
set -euo pipefail

for report in "${1:?usage: list_skipped.sh BUILD_DIR}"/test-results/*.xml; do
    [[ -e $report ]] || continue
    awk -v program="$(basename "$report" .xml)" '
        function attribute(name) {
            match($0, " " name "=\"[^\"]*")
            return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
        }
        /<testcase / { test = attribute("classname") "." attribute("name") }
        /<skipped / {
            reason = attribute("message")
            sub(/^[^&]*&#x0A;/, "", reason)
            gsub(/&#x0A;/, " ", reason)
            print program ": " test ": " reason
        }' "$report"
done
