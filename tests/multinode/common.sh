# shellcheck shell=bash
# What the tests in this folder share. Each runs itself again inside namespaces of its own, so that it sees no network
# but the one it makes, and its processes, interfaces and mounts end with it, however it ends.

root=$(realpath "$(dirname "$0")/../..")
tessera=$(realpath "${TESSERA:-$root/build/tessera}")

export OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_mpi_yield_when_idle=1 # There may be more ranks than cores.
export OMPI_MCA_pml=ob1

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# isolate PACKAGES ARGUMENT...: returns inside the namespaces, with an empty folder in $scratch and the bridge `switch`.
isolate() {
    local unshare=(unshare --net --uts --ipc --pid --mount-proc --kill-child)
    if (($$ == 1)) && [[ -d ${scratch:-} ]]; then
        ip link set lo up
        # Slurm and mpirun both want an address beside the loopback's. This one leads nowhere.
        ip link add switch up type bridge
        ip address add 10.0.0.254/24 dev switch
        return
    fi
    if ! refusal=$("${unshare[@]}" true 2>&1); then
        echo "SKIPPED: $0 cannot create namespaces, which takes root: $refusal"
        exit 0
    fi
    [[ -x $tessera ]] || fail "there is no $tessera; use run/build, or set TESSERA"
    # shellcheck disable=SC2086
    "$root/run/install-packages" iproute2 procps $1
    scratch=$(mktemp -d)
    trap 'kill -KILL $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
    scratch=$scratch "${unshare[@]}" "$0" "${@:2}" &
    wait $!
    exit
}

# wait_until COMMAND...: only a hang should ever use up the patience.
wait_until() {
    local deadline=$((SECONDS + 600))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.2
    done
}

# summary FOLDER KEY...: a value of summary.json
summary() {
    /usr/bin/python3 -c 'import functools, json, sys
print(functools.reduce(dict.get, sys.argv[2:], json.load(sys.stdin)))' "$@" <"$1/summary.json"
}

# expect WHAT FOUND WANTED
expect() {
    [[ $2 == "$3" ]] || fail "$1 is $2, not $3"
}

logged_steps() {
    tail -n +2 "$1/energy.csv" | cut -d, -f1
}

# has_logged FOLDER ROWS
has_logged() {
    [[ -f $1/energy.csv ]] && (($(logged_steps "$1" | wc -l) >= $2))
}

# expect_rows FOLDER EVERY LAST
expect_rows() {
    diff <(seq 0 "$2" "$3") <(logged_steps "$1") || fail "rows of energy.csv are doubled (>) or missing (<)"
}
