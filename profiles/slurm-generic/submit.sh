#!/bin/sh
# Submits one job, and prints its id.
set -eu
rule=$1 threads=$2 mem_mb=$3 minutes=$4 gpus=$5 account=$6 partition=$7 script=$8
logs=results/logs/cluster
mkdir -p $logs
set -- -J "$rule" -c "$threads" --mem "$mem_mb" -t "$minutes" -o "$logs/%x-%j.log"
[ "$gpus" = 0 ] || set -- "$@" --gpus "$gpus"
[ "$account" = default ] || set -- "$@" -A "$account"
[ "$partition" = default ] || set -- "$@" -p "$partition"
id=$(sbatch --parsable "$@" "$script")
echo "${id%%;*}"
