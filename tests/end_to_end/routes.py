"""Ways to try each transport with ranks that share one GPU."""

import functools

import pytest
from harness import PEPTIDE, PROGRAM, started

# NCCL takes two ranks on one GPU only if they claim to be on different hosts.
ON_OWN_HOST = ("sh", "-c", 'NCCL_HOSTID=host$$ NCCL_SOCKET_IFNAME=lo exec "$0" "$@"', PROGRAM)
ABSENCES = {"cuda-mpi": "does not take device buffers", "nccl": "libnccl.so.2"}


@functools.cache
def lacks(transport):
    with started("energy", PEPTIDE, device="gpu", settings={"parallel.transport": transport}) as process:
        return ABSENCES[transport] in process.communicate()[1]


def require(transport):
    if transport in ABSENCES and lacks(transport):
        pytest.skip(f"this machine has no {transport}")
