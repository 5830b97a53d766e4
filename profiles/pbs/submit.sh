#!/bin/sh
# Submits one job, and prints its id.
set -eu
rule=$1 threads=$2 mem_mb=$3 minutes=$4 gpus=$5 account=$6 partition=$7 script=$8
logs=results/logs/cluster
mkdir -p $logs
select=select=1:ncpus=$threads:mem=${mem_mb}mb
[ "$gpus" = 0 ] || select=$select:ngpus=$gpus
set -- -v PATH -N "$rule" -l "$select" -l "walltime=$((60 * minutes))" -j oe -o $logs/
[ "$account" = default ] || set -- "$@" -A "$account"
[ "$partition" = default ] || set -- "$@" -q "$partition"
qsub "$@" "$script"
