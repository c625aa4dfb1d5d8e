#include "io/formats/amber/flags.h"

#include "io/formats/text.h"

#include <string.h>

#define ROW(name, content) {#name, TS_AMBER_##content},
static const struct {
    const char *name;
    ts_amber_content content;
} known[] = {
    /* clang-format off */
    TS_AMBER_SECTIONS(ROW)
    /* The rest carry no energy. The radii serve implicit solvent, which a run asks for and a topology does not. */
    ROW(JOIN_ARRAY, UNUSED_BY_ATOM) ROW(IROTAT, UNUSED_BY_ATOM) ROW(RADII, UNUSED_BY_ATOM) ROW(SCREEN, UNUSED_BY_ATOM)
    ROW(TREE_CHAIN_CLASSIFICATION, UNUSED_BY_ATOM)
    ROW(SOLVENT_POINTERS, NEVER_LAST) ROW(ATOMS_PER_MOLECULE, NEVER_LAST) ROW(RADIUS_SET, NEVER_LAST)
    ROW(TITLE, TEXT) ROW(FORCE_FIELD_TYPE, TEXT) ROW(SOLTY, TEXT) ROW(HBCUT, TEXT)
    ROW(BOX_DIMENSIONS, TEXT) ROW(DIPOLE_DAMP_FACTOR, TEXT) ROW(RESIDUE_NUMBER, TEXT) ROW(RESIDUE_CHAINID, TEXT)
    ROW(RESIDUE_ICODE, TEXT) ROW(ATOM_NUMBER, TEXT) ROW(ATOM_ELEMENT, TEXT) ROW(ATOM_ALTLOC, TEXT)
    ROW(ATOM_OCCUPANCY, TEXT) ROW(ATOM_BFACTOR, TEXT)
    /* clang-format on */
};

/* By the start of their names. */
static const struct {
    const char *start, *feature;
} unbuilt[] = {
    {"AMOEBA", "the AMOEBA force field"},
    {"POL_GAUSS", "the polarisable Gaussian multipole model"},
    {"PERT", "a perturbed (free-energy) state"},
    {"IAPER", "a perturbed (free-energy) state"},
    {"TI_", "thermodynamic integration"},
    {"LES_", "locally enhanced sampling"},
    {"CAP_INFO", "a solvent cap"},
    {"LENNARD_JONES_DCOEF", "the atom-specific 12-6-4 potential"},
    {"VIRTUAL_SITE", "a custom frame for extra points"},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char *ts_amber_flag_name(ts_amber_flag flag)
{
    return known[flag].name;
}

ts_status ts_amber_look_up(const char *name, const ts_origin *origin, ts_amber_meaning *meaning, ts_error *err)
{
    const char *plain = starts_with(name, "CHARMM_CMAP") ? name + strlen("CHARMM_") : name;
    *meaning = (ts_amber_meaning){TS_FLAG_CMAP_PARAMETER, TS_AMBER_REALS, 0};
    if (starts_with(plain, "CMAP_PARAMETER_") && ts_parse_integer(plain + strlen("CMAP_PARAMETER_"), &meaning->grid))
        return TS_OK;
    for (size_t k = 0; k < sizeof known / sizeof *known; k++)
        if (strcmp(plain, known[k].name) == 0) {
            *meaning = (ts_amber_meaning){k < TS_FLAGS ? (ts_amber_flag)k : TS_FLAGS, known[k].content, 0};
            return TS_OK;
        }
    for (size_t u = 0; u < sizeof unbuilt / sizeof *unbuilt; u++)
        if (starts_with(name, unbuilt[u].start))
            return TS_REFUSE(err, origin, "%%FLAG %.80s belongs to %s, which is not built; use a topology without it",
                             name, unbuilt[u].feature);
    *meaning = (ts_amber_meaning){TS_FLAGS, TS_AMBER_UNKNOWN, 0};
    return TS_OK;
}
