#!/bin/bash
# Runs fuzz targets one after another, and prints a line about each. Fails if any found something.
# Usage: run.sh FOLDER SECONDS|brief TARGET...
#
# FOLDER has the programs and their seeds. With SECONDS of processor time, a target goes on from the
# inputs that earlier runs kept in FOLDER/corpus. A brief run starts from the seeds alone and tries a
# fixed series of inputs, so that neither luck nor the machine's speed decides it.
set -euo pipefail
export LC_ALL=C

folder=$1
length=$2
words=$(dirname "$0")/words

declare -A brief_runs=([plain]=30000 [packed]=5000 [gltf]=2000 [obj]=2000 [manifest]=1500 [room]=2000 [recording]=2000)

if [[ ! $length =~ ^(brief|[1-9][0-9]*)$ ]]; then
    echo "fuzz: the time must be a whole number of seconds, not '$length'" >&2
    exit 2
fi
for target in "${@:3}"; do
    if [[ ! -v brief_runs[$target] ]]; then
        echo "fuzz: there is no target '$target', only: ${!brief_runs[*]}" >&2
        exit 2
    fi
done

fuzz() {
    local target=$1 seeds=("$folder/seeds/$1"/*)
    local options=(-max_len=8192 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$folder/findings/$target-")
    if [[ -e $words/$target ]]; then options+=(-dict="$words/$target"); fi
    if [[ $length == brief ]]; then
        # The order of a folder's entries, and the addresses among compared values, would vary.
        "$folder/$target" "${options[@]}" -seed=1 -runs="${brief_runs[$target]}" -use_cmp=0 \
            -use_memmem=0 -seed_inputs="$(IFS=,; echo "${seeds[*]}")"
    else
        mkdir -p "$folder/corpus/$target"
        FUZZ_CPU_SECONDS=$length "$folder/$target" "${options[@]}" -timeout=300 -reload=0 \
            "$folder/corpus/$target" "$folder/seeds/$target"
    fi
}

# summarise TARGET LOG
summarise() {
    awk -v target="$1" '
        $3 == "cov:" { edges = $4 }
        /^stat::number_of_executed_units/ { runs = $2 }
        /^cpu / { seconds = $2 + $3 }
        END { printf "%-8s no finding in %d inputs and %.1f s of CPU; %d edges\n", target, runs, seconds, edges }' "$2"
}

mkdir -p "$folder/findings"
TIMEFORMAT='cpu %U %S'
status=0
for target in "${@:3}"; do
    log=$folder/$target.log
    if { time fuzz "$target"; } >"$log" 2>&1; then
        summarise "$target" "$log"
    else
        grep -vE '^#[0-9]|NEW_FUNC|failed to allocate' "$log" | tail -n 80
        echo "$target: FAILED. To repeat it, give $folder/$target the file that is named above." >&2
        status=1
    fi
done
exit $status
