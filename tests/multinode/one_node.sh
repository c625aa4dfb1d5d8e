# shellcheck shell=bash
# start_slurm FOLDER: a Slurm of one node with eight nominal cores, which keeps all its files in FOLDER.

is_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

start_slurm() {
    mkdir -p "$1"/{state,spool}
    hostname localhost
    export SLURM_CONF=$1/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
# A requeued job waits for its old credential to expire, which takes two minutes by default.
AuthInfo=socket=$1/munge.socket,cred_expire=5
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
SlurmctldLogFile=$1/slurmctld.log
SlurmdLogFile=$1/slurmd.log
TmpFS=$1
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MpiDefault=pmix
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=localhost Default=yes
END
    mungekey --create --keyfile="$1/munge.key"
    munged --force --key-file="$1/munge.key" --socket="$1/munge.socket" --pid-file="$1/munge.pid" \
        --log-file="$1/munge.log" --seed-file="$1/munge.seed"
    slurmctld
    slurmd
    wait_until is_idle
}
