/* The coefficients of bonds, angles, dihedrals and impropers, turned into the engine's terms. LAMMPS's harmonic
 * energies have no factor 1/2, and its angles are in degrees, though its stiffnesses are per radian squared. */
#include "io/formats/lammps/data_file.h"

#include "src/base/constants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COEFFICIENTS = 4, MOST_MULTIPLICITY = 24 };

/* Each adds the parts for the coefficients c, and gives null or what is wrong with those. */
typedef const char *conversion(const double *c, const ts_data_units *units, ts_data_potential *potential);

static void add_part(ts_data_potential *potential, ts_term_kind kind, const double p[4])
{
    potential->part[potential->n_parts].kind = kind;
    memcpy(potential->part[potential->n_parts++].p, p, sizeof potential->part->p);
}

static const char *add_spring(ts_term_kind kind, const double *c, const ts_data_units *units,
                              ts_data_potential *potential)
{
    add_part(potential, kind,
             (double[4]){c[1] * units->length, 2 * c[0] * units->energy / (units->length * units->length)});
    return c[1] < 0 ? "a rest length cannot be negative" : NULL;
}

static const char *harmonic_bond(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    return add_spring(TS_BOND, c, units, potential);
}

static const char *fene_bond(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    add_part(potential, TS_FENE_BOND,
             (double[4]){c[1] * units->length, c[0] * units->energy / (units->length * units->length),
                         c[2] * units->energy, c[3] * units->length});
    return c[1] <= 0 || c[2] < 0 || c[3] < 0 ? "R0 must be positive, and epsilon and sigma cannot be negative" : NULL;
}

static const char *harmonic_angle(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    add_part(potential, TS_ANGLE, (double[4]){c[1] * TS_RADIANS_PER_DEGREE, 2 * c[0] * units->energy});
    return NULL;
}

static const char *charmm_angle(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    harmonic_angle(c, units, potential);
    return c[2] != 0 ? add_spring(TS_UREY_BRADLEY, c + 2, units, potential) : NULL;
}

static const char *add_cosine(double height_kj_mol, double multiplicity, double phase, ts_data_potential *potential)
{
    if (height_kj_mol != 0)
        add_part(potential, TS_PERIODIC_DIHEDRAL, (double[4]){phase, height_kj_mol, multiplicity});
    const bool whole = multiplicity == round(multiplicity);
    return whole && multiplicity >= 0 && multiplicity <= MOST_MULTIPLICITY ? NULL
                                                                           : "n must be a whole number from 0 to 24";
}

/* K (1 + d cos(n phi)) */
static const char *signed_cosine(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    if (c[0] != 0 && fabs(c[1]) != 1) /* msi2lmp writes zeros for a type that its force field lacks */
        return "d must be 1 or -1";
    return add_cosine(c[0] * units->energy, c[2], c[1] > 0 ? 0 : TS_PI, potential);
}

static const char *charmm_dihedral(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    if (c[3] < 0 || c[3] > 1)
        return "the weight must be from 0 to 1";
    if (c[3] > 0)
        add_part(potential, TS_PAIR_14, (double[4]){[2] = c[3]});
    return add_cosine(c[0] * units->energy, c[1], c[2] * TS_RADIANS_PER_DEGREE, potential);
}

/* The sum of Kn (1 + cos(n phi)) / 2, with a minus for even n. */
static const char *opls_dihedral(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    for (int n = 1; n <= 4; n++)
        add_cosine(c[n - 1] * units->energy / 2, n, n % 2 ? 0 : TS_PI, potential);
    return NULL;
}

/* LAMMPS measures the angle without its sign, which makes no difference to a planar well. */
static const char *harmonic_improper(const double *c, const ts_data_units *units, ts_data_potential *potential)
{
    const bool is_planar = c[1] == 0 || c[1] == 180;
    add_part(potential, TS_HARMONIC_DIHEDRAL,
             (double[4]){c[1] * TS_RADIANS_PER_DEGREE, 2 * c[0] * units->energy, !is_planar});
    return NULL;
}

typedef struct {
    ts_data_family family;
    int n_coefficients;
    const char *name, *form;
    conversion *convert;
} bonded_style;

static const bonded_style styles[] = {
    {TS_DATA_BONDS, 2, "harmonic", "type K r0", harmonic_bond},
    {TS_DATA_BONDS, 4, "fene", "type K R0 epsilon sigma", fene_bond},
    {TS_DATA_ANGLES, 2, "harmonic", "type K theta0", harmonic_angle},
    {TS_DATA_ANGLES, 4, "charmm", "type K theta0 K_ub r_ub", charmm_angle},
    {TS_DATA_DIHEDRALS, 3, "harmonic", "type K d n", signed_cosine},
    {TS_DATA_DIHEDRALS, 4, "charmm", "type K n phase weight", charmm_dihedral},
    {TS_DATA_DIHEDRALS, 4, "opls", "type K1 K2 K3 K4", opls_dihedral},
    {TS_DATA_IMPROPERS, 2, "harmonic", "type K chi0", harmonic_improper},
    {TS_DATA_IMPROPERS, 3, "cvff", "type K d n", signed_cosine},
};

static ts_status find_style(ts_data_file *file, ts_data_family family, const bonded_style **found, ts_error *err)
{
    const ts_settings *settings = file->settings;
    const char *const setting[TS_DATA_TERM_FAMILIES] = {settings->bond_style, settings->angle_style,
                                                        settings->dihedral_style, settings->improper_style};
    const char *family_name = ts_data_family_name(family), *name;
    TS_TRY(ts_data_style(&file->rows, family_name, setting[family], &name, err));
    char built[64] = "";
    for (const bonded_style *style = styles; style < styles + sizeof styles / sizeof *styles; style++) {
        if (style->family != family)
            continue;
        *found = style;
        if (ts_same_word(name, style->name))
            return TS_OK;
        ts_append_text(built, sizeof built, "%s%s", *built ? " or " : "", style->name);
    }
    const ts_origin *origin = &file->rows.words.origin;
    if (!*name)
        return TS_REFUSE(err, origin,
                         "nothing says which %s style these coefficients are for; set system.%s_style to %s",
                         family_name, family_name, built);
    return TS_REFUSE(err, origin, "the %s style '%.40s' is not built; use %s", family_name, name, built);
}

static bool has_part(const ts_data_potential *potential, ts_term_kind kind)
{
    return potential->n_parts > 0 && potential->part[0].kind == kind;
}

static ts_status read_potential(ts_data_file *file, const bonded_style *style, ts_error *err)
{
    const ts_words *words = &file->rows.words;
    ts_data_potential potential = {.line = words->origin.line};
    double coefficients[MOST_COEFFICIENTS];
    TS_TRY(ts_words_expect(words, 1 + style->n_coefficients, 1 + style->n_coefficients, style->form, err));
    TS_TRY(ts_data_type(file, style->family, 0, &potential.type, err));
    TS_TRY(ts_words_reals(&file->rows.words, 1, style->n_coefficients, coefficients, err));
    const char *fault = style->convert(coefficients, &file->units, &potential);
    if (fault)
        return TS_REFUSE(err, &words->origin, "%s; write the row as \"%s\"", fault, style->form);
    if (has_part(&potential, TS_PAIR_14) &&
        (file->settings->special_lj[2] != 0 || file->settings->special_coulomb[2] != 0))
        return TS_REFUSE(err, &words->origin,
                         "this weight and the special weights would both count the 1-4 pairs; set the third of "
                         "forces.special_lj and special_coulomb to 0, or the dihedrals' weights");
    return TS_LIST_PUSH(&file->potentials[style->family], potential, err);
}

static int compare_potentials(const void *left, const void *right)
{
    const ts_data_potential *a = left, *b = right;
    return a->type != b->type ? a->type - b->type : (a->line > b->line) - (a->line < b->line);
}

static ts_status sort_potentials(ts_list *list, const char *path, ts_error *err)
{
    ts_data_potential *potentials = list->items;
    qsort(potentials, (size_t)list->count, sizeof *potentials, compare_potentials);
    for (int32_t t = 1; t < list->count; t++)
        if (potentials[t].type == potentials[t - 1].type) {
            const ts_origin origin = ts_origin_at(path, potentials[t].line);
            return TS_REFUSE(err, &origin, "type %d is also on line %ld; list each type once", potentials[t].type + 1,
                             potentials[t - 1].line);
        }
    return TS_OK;
}

ts_status ts_data_read_potentials(ts_data_file *file, ts_data_family family, ts_error *err)
{
    const bonded_style *style = NULL;
    TS_TRY(find_style(file, family, &style, err));
    file->has_charmm_terms |= strcmp(style->name, "charmm") == 0;
    for (int32_t row = 0; row < file->header.n_types[family]; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, file->header.n_types[family], err));
        TS_TRY(read_potential(file, style, err));
    }
    return sort_potentials(&file->potentials[family], file->rows.words.origin.file, err);
}
