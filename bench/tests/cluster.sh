#!/bin/sh
# Runs experiments on real schedulers: GNU parallel over ssh to this host and two that do not
# share its results folder, and a one-node Slurm. Needs root. The daemons live in namespaces of their own,
# where the only network is loopback, and end with the test.
# Usage: cluster.sh BUILD
set -eu

if [ $$ != 1 ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    unshare --net --uts --mount-proc --pid --kill-child "$0" "$(realpath "$1")" "$work"
    exit
fi

fail() {
    echo "cluster test failed: $*" >&2
    exit 1
}

# shellcheck disable=SC2016 # It must stay text.
awkward='a b"$(touch x)`touch x`{}'\''%j'
work=$2
mkdir -p "$work/$awkward/bin" "$work/home"
cp "$1/bin/gclab" "$work/$awkward/bin"
mkdir "$work/$awkward/libexec"
cp "$1/libexec/gclab-harness" "$work/$awkward/libexec"
ln -s "$1/share" "$work/$awkward/share"
cp "$(dirname "$0")/fixtures/mock-workload.sh" "$work/mock"
export PATH="$work/$awkward/bin:$PATH" HOME="$work/home"
cd "$work"
touch a.so b.so
cat >s.ini <<END
[suite]
gc = a.so, b.so
heap = 1.5x, 2x
invocations = 4
[workload $awkward]
native = ./mock 20 'sleep 0.2'
END
hostname front
ip link set lo up
mount -t tmpfs none /run
echo "127.0.0.1 localhost front one two" >hosts
mount --bind hosts /etc/hosts

# expect_whole DIR HOST...
expect_whole() {
    folder=$1
    shift
    [ "$(cat "$folder"/runs/*/*.json | grep -c '"status":"ok"')" = 16 ] || fail "runs are missing"
    hosts=$(for job in "$folder"/runs/*; do
        cat "$job"/*.json | sed 's/.*"host":"\([^"]*\)".*/\1/' | sort -u | paste -sd+
    done | sort -u | paste -sd' ')
    [ "$hosts" = "$*" ] || fail "the jobs ran on $hosts, not on $*"
    [ -s "$folder/report.html" ] || fail "there is no report"
    [ -z "$(find . -name x)" ] || fail "a name was run as a command"
}

mkdir /run/sshd results one two
ssh-keygen -q -t ed25519 -N '' -f key
cat >sshd_config <<END
HostKey $work/key
AuthorizedKeysFile $work/key.pub
StrictModes no
END
cat >ssh_config <<END
IdentityFile $work/key
UserKnownHostsFile $work/known_hosts
StrictHostKeyChecking no
LogLevel error
ProxyCommand unshare --uts --mount sh -c 'hostname %h && mount -t tmpfs none $work/results && mount --bind $work/%h ~root && exec /usr/sbin/sshd -i -f $work/sshd_config'
END
PARALLEL_SSH="ssh -F $work/ssh_config" gclab run s.ini --sshlogin one,two,: -o "results/$awkward"
expect_whole "results/$awkward" front one two
[ -z "$(find one two -name '*.json')" ] || fail "files were left on the hosts"

mungekey --create --keyfile munge.key
munged --force --key-file munge.key --socket /run/munge --pid-file /run/munged.pid \
    --seed-file /run/munged.seed --log-file "$work/munged.log"
export SLURM_CONF="$work/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=front(127.0.0.1)
AuthInfo=socket=/run/munge
StateSaveLocation=/run/slurmctld
SlurmdSpoolDir=/run/slurmd
ProctrackType=proctrack/linuxproc
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
NodeName=front NodeAddr=127.0.0.1
PartitionName=all Nodes=front Default=yes
END
# Name resolution passes over a family of addresses in which the host has only the usual loopback.
ip address add 127.0.0.2/8 dev lo
slurmctld
slurmd
timeout 300 gclab run s.ini --slurm -o "by slurm/$awkward" ||
    fail "$(cat ./slurm*.log "by slurm/$awkward"/slurm/*)"
expect_whole "by slurm/$awkward" front
echo "cluster: 2 passed, 0 failed"
