# What the tests of installing share. They work in a scratch folder outside the checkout.
# shellcheck shell=bash
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

unset TESSERA
export OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 # There may be more ranks than cores.

# library_folder PREFIX: lib, lib64 or a folder in lib, as the distribution has it.
library_folder() {
    find "$1" -name libtessera.so -printf '%h\n'
}

# try_installation PREFIX LAUNCHER: does what docs/installing.md tells a new user to.
try_installation() (
    local prefix=$1 launcher=$2
    local peptide=$prefix/share/tessera/examples/peptide
    PATH=$prefix/bin:$PATH
    cd "$(mktemp -d -p "$scratch")" || exit
    readelf --dynamic "$prefix/bin/tessera" "$(library_folder "$prefix")/libtessera.so" >dynamic.txt
    [[ $(<dynamic.txt) != *"$root"/* ]]
    set -x

    "$launcher" -n 2 tessera run "$peptide/run.ini" --out demo --set dynamics.steps=100 --set output.energy_every=10 \
        --set output.trajectory=demo.xtc --set output.trajectory_every=50 >demo.log
    grep -q '"status": "finished"' demo/summary.json
    grep -q '"ranks": 2' demo/summary.json
    tessera-plot demo
    "$peptide/rmsd.py" "$peptide/peptide.gro" demo/demo.xtc
    tessera-scaling strong "$peptide/run.ini" --ranks 1,2 --steps 20 --repeats 1 --launcher "$launcher" --out scaling
    test -s demo/energy.png -a -s demo/rmsd.png -a -s scaling/scaling.png

    man tessera >man.txt
    grep -q -e --max-time man.txt
    [[ $(bash -c 'source "$0" && complete -p' "$prefix/share/bash-completion/completions/tessera") == *" tessera" ]]
    test -s "$prefix/share/doc/tessera/docs/run-file.md" -a -x "$prefix/share/tessera/cluster/until-done.sbatch"
)

# try_library PREFIX MPICC LAUNCHER: builds the installed example of the library by CMake and by pkg-config, and runs both.
try_library() (
    local prefix=$1 mpicc=$2 launcher=$3 lib flags ranks
    local example=$prefix/share/tessera/examples/library
    lib=$(library_folder "$prefix")
    cd "$(mktemp -d -p "$scratch")" || exit
    set -x

    cmake -G Ninja -S "$example" -B by-cmake -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build by-cmake
    # xargs, since pkg-config escapes the spaces in a path.
    flags=$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs tessera)
    xargs "$mpicc" -o by-pkg-config "$example/two_simulations.c" <<<"$flags -lm"
    for ranks in 2 4; do
        "$launcher" -n $ranks by-cmake/two_simulations
        LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$launcher" -n $ranks ./by-pkg-config
    done
)
