#include "io/formats/gromacs/functions.h"

#include <math.h>

const ts_gmx_family_traits ts_gmx_families[TS_GMX_FAMILIES] = {
    [TS_GMX_BONDS] = {"bond", "bondtypes", 2, "1 or 5"},
    [TS_GMX_CONSTRAINTS] = {"constraint", "constrainttypes", 2, "1 or 2"},
    [TS_GMX_ANGLES] = {"angle", "angletypes", 3, "1"},
    [TS_GMX_DIHEDRALS] = {"dihedral", "dihedraltypes", 4, "1, 2, 4 or 9"},
    [TS_GMX_PAIRS] = {"pair", "pairtypes", 2, "1"},
    [TS_GMX_NONBONDED] = {"non-bonded", "nonbond_params", 2, "1"},
};

static const ts_gmx_function functions[] = {
    {TS_GMX_BONDS, 1, "harmonic", "length k", 2},
    {TS_GMX_BONDS, 2, "GROMOS-96", NULL, 0},
    {TS_GMX_BONDS, 3, "Morse", NULL, 0},
    {TS_GMX_BONDS, 4, "cubic", NULL, 0},
    {TS_GMX_BONDS, 5, "connection", "", 0},
    {TS_GMX_BONDS, 6, "harmonic potential", NULL, 0},
    {TS_GMX_BONDS, 7, "FENE", NULL, 0},
    {TS_GMX_BONDS, 8, "tabulated", NULL, 0},
    {TS_GMX_BONDS, 9, "tabulated", NULL, 0},
    {TS_GMX_BONDS, 10, "restraint", NULL, 0},
    {TS_GMX_CONSTRAINTS, 1, "with exclusions", "length", 1},
    {TS_GMX_CONSTRAINTS, 2, "without exclusions", "length", 1},
    {TS_GMX_ANGLES, 1, "harmonic", "angle k", 2},
    {TS_GMX_ANGLES, 2, "GROMOS-96", NULL, 0},
    {TS_GMX_ANGLES, 3, "bond-bond cross term", NULL, 0},
    {TS_GMX_ANGLES, 4, "bond-angle cross term", NULL, 0},
    {TS_GMX_ANGLES, 5, "Urey-Bradley", NULL, 0},
    {TS_GMX_ANGLES, 6, "quartic", NULL, 0},
    {TS_GMX_ANGLES, 8, "tabulated", NULL, 0},
    {TS_GMX_ANGLES, 9, "linear", NULL, 0},
    {TS_GMX_ANGLES, 10, "restricted bending", NULL, 0},
    {TS_GMX_DIHEDRALS, 1, "proper", "phase k multiplicity", 3},
    {TS_GMX_DIHEDRALS, 2, "harmonic improper", "angle k", 2},
    {TS_GMX_DIHEDRALS, 3, "Ryckaert-Bellemans", NULL, 0},
    {TS_GMX_DIHEDRALS, 4, "periodic improper", "phase k multiplicity", 3},
    {TS_GMX_DIHEDRALS, 5, "Fourier", NULL, 0},
    {TS_GMX_DIHEDRALS, 8, "tabulated", NULL, 0},
    {TS_GMX_DIHEDRALS, 9, "multiple proper", "phase k multiplicity", 3},
    {TS_GMX_DIHEDRALS, 10, "restricted", NULL, 0},
    {TS_GMX_DIHEDRALS, 11, "combined bending-torsion", NULL, 0},
    {TS_GMX_PAIRS, 1, "Lennard-Jones and Coulomb", "V W", 2},
    {TS_GMX_PAIRS, 2, "with its own charges", NULL, 0},
    {TS_GMX_NONBONDED, 1, "Lennard-Jones", "V W", 2},
    {TS_GMX_NONBONDED, 2, "Buckingham", NULL, 0},
};

enum { MAX_MULTIPLICITY = 100 };

ts_status ts_gmx_read_function(ts_gmx_family family, const ts_words *words, int index, ts_gmx_function *function,
                               ts_error *err)
{
    int64_t number = 1;
    if (index >= words->count || ts_parse_integer(words->word[index], &number))
        for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
            if (functions[f].family == family && functions[f].number == number) {
                *function = functions[f];
                return TS_OK;
            }
    return TS_REFUSE(err, &words->origin, "'%s' is not a %s function; use %s", words->word[index],
                     ts_gmx_families[family].noun, ts_gmx_families[family].built);
}

ts_status ts_gmx_read_parameters(const ts_gmx_function *function, const ts_words *words, int first,
                                 ts_gmx_parameters *parameters, ts_error *err)
{
    const int n = function->n_parameters, given = words->count - first;
    const bool periodic = n == 3; /* its B state may leave out the multiplicity */
    if (given != n && given != 2 * n && !(periodic && given == 5))
        return TS_REFUSE(err, &words->origin, "%s function %d takes %d parameters, not %d; write \"%s\" after it",
                         ts_gmx_families[function->family].noun, function->number, n, given < 0 ? 0 : given,
                         function->parameters);
    double values[6] = {0};
    TS_TRY(ts_words_reals(words, first, given, values, err));
    if (periodic && (values[2] != round(values[2]) || fabs(values[2]) > MAX_MULTIPLICITY))
        return TS_REFUSE(err, &words->origin, "the multiplicity cannot be %g; give a whole number up to %d", values[2],
                         MAX_MULTIPLICITY);
    *parameters = (ts_gmx_parameters){0};
    for (int k = 0; k < n; k++) {
        parameters->value[k] = values[k];
        parameters->perturbed |= n + k < given && values[n + k] != values[k];
    }
    return TS_OK;
}
