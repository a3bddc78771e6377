#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs examples/slurm.sbatch on it through a failure and a rerun, and stops it.
# Needs root, slurm-wlm and munge. All of its state is in a temporary folder.
# usage: slurm.sh BUILD
set -euo pipefail
export PATH=$PATH:/usr/sbin
if ((EUID != 0)) || ! command -v slurmctld >/dev/null || ! unshare --uts true; then
    echo "SKIPPED: this needs root, slurm-wlm, munge and a UTS namespace"
    exit 77
fi
PATH=$(cd "$1" && pwd):$PATH
examples=$(cd "$(dirname "$0")/../examples" && pwd)
state=$(mktemp -d)
chmod 755 "$state"

stop() {
    local status=$?
    ((status == 0)) || tail -n 20 "$state"/*.log
    jobs -p | xargs -r kill
    wait
    rm -rf "$state"
}
trap stop EXIT

free_port() { python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=nimsum
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
END

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munge.seed" &>"$state/munged.log" &
# Slurm listens where the host's name leads, so each daemon gets a name of its own that leads to loopback.
for daemon in slurmctld slurmd; do
    # shellcheck disable=SC2016
    unshare --uts sh -c 'hostname localhost && exec "$0" -D' "$daemon" &>"$state/$daemon.log" &
done
for ((tries = 0; tries < 60; tries++)); do
    [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]] && break
    sleep 1
done
[[ $(sinfo --noheader --format %t) == idle ]]

options=(--count 1e6 --heaps 3..8 --losing 0.5)
submit() {
    (cd "$examples" && timeout 120 sbatch --wait --array="$1" --output "$state/job-%a.log" slurm.sbatch \
        "$state/data" 4 "${options[@]}")
}
mkdir -p "$state/data/labels-03.npy"
if submit 1-4; then
    echo "the blocked shard did not fail" >&2
    exit 1
fi
rmdir "$state/data/labels-03.npy"
submit 3

cmp <(nimsum convert "$state"/data/positions-*) <(nimsum gen "${options[@]}")
cmp <(nimsum --width 1 --print win "$state"/data/labels-*) <(nimsum --print win "$state"/data/positions-*)
echo "Slurm made and labelled 4 shards, one of them on a second try"
