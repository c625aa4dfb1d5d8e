"""The checksums of docs/checkpoints.md, written independently of the program."""

import zlib

import h5py
import numpy as np

OURS = "parameters/tessera/"


def checksum(values):
    values = np.ravel(values)
    if values.dtype.kind == "S":
        words = np.array([zlib.crc32(text.split(b"\0")[0]) for text in values], dtype=np.uint64)
    else:
        words = values.astype(np.float64 if values.dtype.kind == "f" else np.int64).view(np.uint64)
    z = words + np.arange(1, len(words) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (z ^ z >> np.uint64(31)).sum(dtype=np.uint64)


def rewrite(checkpoint, name, value):
    """Changes a dataset as another program might: with a checksum that fits."""
    with h5py.File(checkpoint, "r+") as file:
        file[name][...] = value
        file[name].attrs["checksum"] = checksum(file[name][()])
