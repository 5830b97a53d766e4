#!/bin/sh
# Submits one job, and prints its id.
set -eu
rule=$1 threads=$2 mem_mb=$3 minutes=$4 gpus=$5 account=$6 partition=$7 script=$8
logs=results/logs/cluster
mkdir -p $logs
# Grid Engine counts memory for each slot. Sites differ in the names smp, h_vmem and gpu.
set -- -terse -cwd -v PATH -S /bin/sh -N "$rule" -j y -o $logs/ \
    -l "h_rt=$((60 * minutes)),h_vmem=$((mem_mb / threads))M"
[ "$threads" = 1 ] || set -- "$@" -pe smp "$threads"
[ "$gpus" = 0 ] || set -- "$@" -l "gpu=$gpus"
[ "$account" = default ] || set -- "$@" -P "$account"
[ "$partition" = default ] || set -- "$@" -q "$partition"
qsub "$@" "$script"
