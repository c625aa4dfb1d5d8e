"""How closely a result under PME must follow a direct sum."""

import numpy as np
import pytest
from systems import CUTOFF

ACCURACY = 1e-5
PROMISED_FORCE_ERROR = ACCURACY * 13893.5


def assert_agree(found, exact):
    # The promise is for the expected error, about which that of so few atoms scatters.
    errors = np.linalg.norm(found.forces - exact.forces, axis=1)
    assert np.sqrt(np.mean(errors**2)) < 1.25 * PROMISED_FORCE_ERROR
    assert errors.max() < 5 * PROMISED_FORCE_ERROR
    # The work of independent force errors over the range of the split.
    mesh_error = np.sqrt(len(errors)) * PROMISED_FORCE_ERROR * CUTOFF
    assert found.energy["coulomb"] == pytest.approx(exact.energy["coulomb"], abs=mesh_error)
    np.testing.assert_allclose(found.virial, exact.virial, rtol=0, atol=mesh_error)
    # These have only the rounding of single precision, and of coordinates to 6e-8 nm.
    for term in ("bond", "angle", "dihedral", "lj"):
        assert found.energy[term] == pytest.approx(exact.energy[term], rel=2e-5, abs=1e-3), term
