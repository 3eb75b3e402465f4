#!/usr/bin/env bash
# Measures what docs/figures.md states: scripts/figures.sh DATA_FOLDER OUT_FOLDER [STUDY...]
set -euo pipefail
data=$1 out=$2
shift 2
mkdir -p "$out"

# measure NAME KIND/SET OPTION...: the other sets of that kind are the population.
measure() {
    local name=$1 set=$data/$2.parquet population=() other
    shift 2
    for other in "$(dirname "$set")"/*.parquet; do
        # hapt's terms forbid training on it, and the two serwadda sets may hold the same people.
        [[ $other = "$set" || $other = */hapt.parquet || $other$set = *serwadda*serwadda* ]] ||
            population+=(--population "$other")
    done
    stillyou evaluate "$set" "${population[@]}" "$@" --json >"$out/$name.json"
}

known() {
    for set in ecg/heartprint touch/serwadda gait/mcgill; do
        measure "known-${set/\//-}" $set --protocol verification --protocol live --strangers 3 \
            --policy relaxed --policy balanced --policy strict
    done
}

unknown() {
    for set in ecg/{heartprint,ecg-id,mitdb} touch/bbmas gait/{mcgill,bbmas,wisdm,hapt}; do
        measure "unknown-${set/\//-}" $set --training populations --protocol verification \
            --protocol live --strangers 2
    done
}

learning() {
    measure adaptation ecg/heartprint --protocol adaptation
    stillyou evaluate "$data/gait/mcgill.parquet" --protocol takeover --strangers 3 --json \
        --method={default,self-detector-growing,self-detector-sliding,usage-control,usage-control-s} \
        >"$out/takeover.json"
}

guided() {
    stillyou evaluate "$data/touch/serwadda.parquet" --protocol guided --json >"$out/guided.json"
}

fusion() {
    stillyou evaluate "$data"/{gait,touch}/bbmas.parquet --protocol fusion --strangers 3 --json \
        >"$out/fusion.json"
}

(($#)) || set -- known unknown learning guided fusion
for study; do "$study"; done
