# shellcheck shell=bash
# The guest of tests/multinode/nfs. It exports a RAM disk to itself, and mounts that twice with separate caches, as two
# hosts would. It leaves the disk's files in /work/results, with a line in `faults` for each run that went wrong.
set -euo pipefail
export PATH=/usr/bin:/usr/sbin:/tools HOME=/tmp OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Looking for hardware, and loading plug-ins for it, would take most of the time.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_ess_singleton_isolated=1 HWLOC_PLUGINS_PATH=/nowhere

mkdir -p /proc /sys /dev /tmp /run/rpcbind /disk /a /b /var/lib/nfs/v4recovery
ln -s /run /var/run
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mkdir /dev/shm
busybox ip link set lo up
busybox hostname localhost
mke2fs -q -t ext4 /dev/ram0
mount /dev/ram0 /disk

echo 0 >/proc/sys/fs/leases-enable # Both mounts are one client to the server, which would let it cache freely.
mount -t nfsd none /proc/fs/nfsd
touch /var/lib/nfs/{etab,rmtab}
/tools/rpcbind
/tools/exportfs -i -o rw,fsid=0,no_root_squash,no_subtree_check,insecure 127.0.0.1:/disk
/tools/rpc.mountd
/tools/rpc.nfsd --grace-time 10 4
echo Y >/proc/fs/nfsd/v4_end_grace || true

settings=(--device cpu --set 'system.replicate=7 7 7' --set dynamics.reproducible=yes
    --set output.energy_every=5 --set output.trajectory_every=2 --set output.checkpoint_every=5 --set output.final=end.gro)

fault() {
    echo "$*" | tee -a /disk/faults
}

# run OUT STEPS FOLDER...: one rank in each folder
run() {
    local command=(/work/tessera run /work/run.ini --out "$1" --restart auto "${settings[@]}"
        --set "dynamics.steps=$2" --set "output.trajectory=a.${1#*-}")
    (($# == 3)) || command=(mpirun --oversubscribe --bind-to none -n 1 -wdir "$3" "${command[@]}" :
        -n 1 -wdir "$4" "${command[@]}")
    (cd "$3" && timeout 300 "${command[@]}" >/dev/null </dev/null) || fault "$1 did not reach step $2"
}

# The second run must be refused, though its client knows nothing of the first one's flock.
contend() {
    local command=(/work/tessera run /work/run.ini --out contended --restart auto "${settings[@]}"
        --set output.trajectory=a.xtc) status=0
    (cd /a && exec "${command[@]}" --set dynamics.steps=1000000 >/dev/null) &
    until [[ -s /disk/contended/energy.csv ]]; do
        kill -0 $!
        sleep 0.2
    done
    (cd /b && "${command[@]}" --set dynamics.steps=0 2>&1) | grep -q 'locked by a run' ||
        ((PIPESTATUS[1] == 0)) || fault "two runs shared a folder"
    kill -TERM $!
    wait $! || status=$?
    ((status == 75)) || fault "the run that had the folder ended with status $status"
}

for format in h5md xtc dcd; do
    echo "-- $format on the local disk (at $SECONDS s)"
    run "local-$format" 20 /disk
    run "local-$format" 45 /disk
done
for version in 3 4.2; do
    source=127.0.0.1:/ options=vers=$version,addr=127.0.0.1,proto=tcp,nosharecache
    [[ $version != 3 ]] || source+=disk options+=,nolock
    for client in /a /b; do mount --internal-only -t nfs -o "$options" "$source" $client; done
    for format in h5md xtc dcd; do
        echo "-- $format on NFS $version (at $SECONDS s)"
        run "$version-$format" 20 /a /b
        run "$version-$format" 45 /b /a # Each client now reads and continues what the other wrote.
    done
    [[ $version != 3 ]] || contend
    umount /a /b
done
cp -r /disk /work/results
