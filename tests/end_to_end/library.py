"""tessera.h through ctypes, for programs that the tests start. The variable LIBTESSERA names the shared library."""

import ctypes as c
import os

import numpy as np

LIBRARY = c.CDLL(os.environ["LIBTESSERA"], c.RTLD_GLOBAL)
LIBRARY.tessera_atoms.restype = LIBRARY.tessera_step.restype = c.c_int64
LIBRARY.tessera_units.restype = LIBRARY.tessera_energy_name.restype = c.c_char_p
BAD_INPUT, FAILED = 2, 3
ON_WARNING = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p)
ON_ABORT = c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_char_p)


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1024))


class Options(c.Structure):
    _fields_ = (
        ("file", c.c_char_p),
        ("settings", c.POINTER(c.c_char_p)),
        ("comm", c.c_void_p),
        ("device", c.c_int),
        ("gpu", c.POINTER(c.c_int)),
        ("threads", c.c_int),
        ("ignore_output", c.c_bool),
        ("on_warning", ON_WARNING),
        ("on_abort", ON_ABORT),
        ("context", c.c_void_p),
    )


class Report(c.Structure):
    NUMBERS = ("time", "potential", "kinetic", "conserved", "temperature", "density", "pressure")
    _fields_ = (
        *((name, c.c_double) for name in NUMBERS),
        ("pressure_tensor", c.c_double * 3 * 3),
        ("virial", c.c_double * 3 * 3),
        ("has_converged", c.c_bool),
    )


class CallError(Exception):
    pass


def call(name, *arguments):
    error = Error()
    status = getattr(LIBRARY, f"tessera_{name}")(*arguments, c.byref(error))
    assert status == error.status
    assert bool(error.message) == bool(status)
    if status:
        raise CallError(status, error.message.decode())


def world():
    """MPI_COMM_WORLD is an address in Open MPI, and a number in MPICH."""
    if hasattr(LIBRARY, "ompi_mpi_comm_world"):
        return c.c_void_p(c.addressof(c.c_char.in_dll(LIBRARY, "ompi_mpi_comm_world")))
    return c.c_int(0x44000000)


def own_rank():
    rank = c.c_int()
    LIBRARY.MPI_Comm_rank(world(), c.byref(rank))
    return rank.value


def address(array):
    return None if array is None else np.ascontiguousarray(array, dtype=float).ctypes.data_as(c.c_void_p)


class Simulation:
    def __init__(self, file=None, settings=None, device="cpu", alone=False, **more):
        texts = [f"{key}={value}".encode() for key, value in (settings or {}).items()]
        self.warnings, self.handle, comm = [], c.c_void_p(), world()
        warnings = self.warnings
        self.on_warning = ON_WARNING(lambda _, text: warnings.append(text.decode()))
        options = Options(
            file and os.fsencode(file),
            (c.c_char_p * (len(texts) + 1))(*texts),
            None if alone else c.addressof(comm),
            ["auto", "cpu", "gpu"].index(device),
            on_warning=self.on_warning,
            **more,
        )
        call("create", c.byref(options), c.byref(self.handle))
        self.atoms = LIBRARY.tessera_atoms(self.handle)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        LIBRARY.tessera_destroy(c.byref(self.handle))
        assert not self.handle

    def run(self, steps):
        call("run", self.handle, c.c_int64(steps))

    def submit(self, steps):
        call("submit", self.handle, c.c_int64(steps))

    def finish(self):
        call("finish", self.handle)

    def step(self):
        return LIBRARY.tessera_step(self.handle)

    def array(self, name):
        values = np.full((3 if name == "box" else self.atoms, 3), np.nan)
        call(f"get_{name}", self.handle, address(values))
        return values

    def state(self):
        return {name: self.array(name) for name in ("positions", "velocities", "box")}

    def set_state(self, positions=None, velocities=None, box=None):
        call("set_state", self.handle, address(positions), address(velocities), address(box))

    def set_array(self, name, values):
        call(f"set_{name}", self.handle, address(values))

    def energy(self, name="potential"):
        value = c.c_double()
        call("get_energy", self.handle, name.encode(), c.byref(value))
        return value.value

    def energies(self):
        found = {}
        while name := LIBRARY.tessera_energy_name(self.handle, len(found)):
            found[name.decode()] = self.energy(name.decode())
        return found

    def report(self):
        report = Report()
        call("get_report", self.handle, c.byref(report))
        return report

    def set(self, key, text):
        call("set", self.handle, key.encode(), text.encode())

    def get(self, key):
        text = c.c_char_p()
        call("get", self.handle, key.encode(), c.byref(text))
        return text.value.decode()

    def write_checkpoint(self, path):
        call("write_checkpoint", self.handle, os.fsencode(path))
