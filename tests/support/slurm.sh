#!/bin/sh
# Runs a command beside a one-node Slurm. Start it under `unshare --net --pid --fork --mount-proc`,
# so that no port is exposed and the daemons end with it.
set -eu
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
host=$(hostname -s)
ip link set lo up
ip addr add 10.9.9.1/32 dev lo  # Slurm resolves no name while loopback is the only address
mkdir "$state/saved" "$state/spool"
mungekey --create --keyfile "$state/key"
munged --force --key-file "$state/key" --socket "$state/munge" --pid-file "$state/munge.pid" \
    --log-file "$state/munge.log" --seed-file "$state/munge.seed"
cat > "$state/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=unused Nodes=ALL Default=YES State=UP
PartitionName=compute Nodes=ALL State=UP
PartitionName=online Nodes=ALL State=UP
END
mount --bind "$state" /etc/slurm
slurmctld
slurmd
for _ in $(seq 100); do
    [ "$(sinfo --noheader --format %t)" = idle ] && break
    sleep 0.2
done
"$@"
