#include "io/formats/amber/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Charges are stored times the root of the Coulomb constant in kcal A/mol, as Amber and as CHARMM round it. */
#define AMBER_CHARGE_FACTOR 18.2223
#define CHARMM_COULOMB_CONSTANT 332.0716

#define LOST_TYPE "X"

/* Names that overflow their columns make too many fields, and hide where each begins. Type names can be dropped then,
 * unlike atom and residue names, which selections and structure files need. */
static ts_status expect_type_names(const ts_amber_file *file, int32_t n_atoms, bool *are_lost, ts_error *err)
{
    *are_lost = file->sections[TS_FLAG_AMBER_ATOM_TYPE].values.count > n_atoms;
    if (!*are_lost)
        return ts_amber_expect(file, TS_FLAG_AMBER_ATOM_TYPE, n_atoms, err);
    const ts_origin origin = ts_origin_at(file->origin.file, file->sections[TS_FLAG_AMBER_ATOM_TYPE].line);
    ts_warn(err->listener, &origin,
            "the names in %%FLAG AMBER_ATOM_TYPE run over their columns, so all are taken as " LOST_TYPE);
    return TS_OK;
}

static void copy_label(const ts_amber_file *file, ts_amber_flag flag, int32_t index, char name[TS_NAME_BYTES])
{
    memcpy(name, (const ts_amber_label *)file->sections[flag].values.items + index, TS_NAME_BYTES);
}

static ts_status add_residues(const ts_amber_file *file, ts_molecule_type *whole, ts_error *err)
{
    const int32_t n_residues = ts_amber_count(file, TS_FLAG_POINTERS, TS_NRES);
    TS_TRY(ts_amber_expect(file, TS_FLAG_RESIDUE_LABEL, n_residues, err));
    TS_TRY(ts_amber_expect(file, TS_FLAG_RESIDUE_POINTER, n_residues, err));
    const int32_t *first = ts_amber_integers(file, TS_FLAG_RESIDUE_POINTER);
    for (int32_t r = 0; r < n_residues; r++)
        if (r == 0 ? first[r] != 1 : first[r] < first[r - 1] || first[r] > whole->n_atoms)
            return ts_amber_refuse(file, TS_FLAG_RESIDUE_POINTER, r, err,
                                   "starts residue %d at atom %d; list the first atoms in order, from 1 up to %d",
                                   r + 1, first[r], whole->n_atoms);
    for (int32_t i = 0, r = 0; i < whole->n_atoms; i++) {
        while (r < n_residues && first[r] <= i + 1)
            r++;
        whole->atoms[i].residue_number = r;
        copy_label(file, TS_FLAG_RESIDUE_LABEL, r - 1, whole->atoms[i].residue);
    }
    return TS_OK;
}

ts_status ts_amber_add_atoms(const ts_amber_file *file, ts_molecule_type *whole, ts_error *err)
{
    const int32_t n_atoms = ts_amber_count(file, TS_FLAG_POINTERS, TS_NATOM);
    const int32_t n_types = ts_amber_count(file, TS_FLAG_POINTERS, TS_NTYPES);
    const ts_amber_flag needed[] = {TS_FLAG_CHARGE, TS_FLAG_MASS, TS_FLAG_ATOM_TYPE_INDEX, TS_FLAG_ATOM_NAME};
    for (size_t k = 0; k < sizeof needed / sizeof *needed; k++)
        TS_TRY(ts_amber_expect(file, needed[k], n_atoms, err));
    bool types_are_lost;
    TS_TRY(expect_type_names(file, n_atoms, &types_are_lost, err));
    if (ts_amber_has(file, TS_FLAG_ATOMIC_NUMBER))
        TS_TRY(ts_amber_expect(file, TS_FLAG_ATOMIC_NUMBER, n_atoms, err));
    whole->atoms = calloc((size_t)n_atoms + 1, sizeof *whole->atoms);
    if (!whole->atoms)
        return ts_out_of_memory(err, "the topology");
    whole->n_atoms = n_atoms;
    const double factor = ts_amber_has(file, TS_FLAG_CTITLE) ? sqrt(CHARMM_COULOMB_CONSTANT) : AMBER_CHARGE_FACTOR;
    for (int32_t i = 0; i < n_atoms; i++) {
        ts_atom_template *atom = &whole->atoms[i];
        const int32_t type = ts_amber_integers(file, TS_FLAG_ATOM_TYPE_INDEX)[i];
        const int32_t element = ts_amber_count(file, TS_FLAG_ATOMIC_NUMBER, i);
        if (type < 1 || type > n_types)
            return ts_amber_refuse(file, TS_FLAG_ATOM_TYPE_INDEX, i, err, "gives atom %d type %d; use one from 1 to %d",
                                   i + 1, type, n_types);
        copy_label(file, TS_FLAG_ATOM_NAME, i, atom->name);
        if (types_are_lost)
            memcpy(atom->type, LOST_TYPE, sizeof LOST_TYPE);
        else
            copy_label(file, TS_FLAG_AMBER_ATOM_TYPE, i, atom->type);
        atom->lj_type = type - 1;
        atom->atomic_number = element > 0 ? element : 0;
        atom->charge_e = ts_amber_reals(file, TS_FLAG_CHARGE)[i] / factor;
        /* Older parameter files give extra points a mass, which Amber's engines drop. */
        atom->mass_amu = strcmp(atom->type, "EP") == 0 ? 0 : ts_amber_reals(file, TS_FLAG_MASS)[i];
    }
    return add_residues(file, whole, err);
}
