#include "io/formats/gromacs/top.h"

#include "io/formats/gromacs/molecule.h"
#include "io/formats/gromacs/preprocessor.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UNBUILT(name, advice)                                \
    {                                                        \
        name, TS_GMX_UNBUILT_IN_MOLECULE, .remedy = (advice) \
    }
#define NO_SITES "use a model without virtual sites, such as three-site water"
#define NO_RESTRAINTS "remove the restraints, or the `define` that turns them on"
#define NO_POLARIZATION "use a force field with fixed charges"

static const ts_gmx_section sections[] = {
    {"defaults", .role = TS_GMX_DEFAULTS},
    {"atomtypes", .role = TS_GMX_ATOM_TYPES},
    {"bondtypes", TS_GMX_BONDED_TYPES, .family = TS_GMX_BONDS},
    {"constrainttypes", TS_GMX_BONDED_TYPES, .family = TS_GMX_CONSTRAINTS},
    {"angletypes", TS_GMX_BONDED_TYPES, .family = TS_GMX_ANGLES},
    {"dihedraltypes", TS_GMX_BONDED_TYPES, .family = TS_GMX_DIHEDRALS},
    {"pairtypes", TS_GMX_BONDED_TYPES, .family = TS_GMX_PAIRS},
    {"nonbond_params", TS_GMX_BONDED_TYPES, .family = TS_GMX_NONBONDED},
    {"cmaptypes", .role = TS_GMX_NO_ENERGY},
    {"implicit_genborn_params", .role = TS_GMX_NO_ENERGY},
    {"implicit_surface_params", .role = TS_GMX_NO_ENERGY},
    {"system", .role = TS_GMX_NO_ENERGY},
    {"moleculetype", .role = TS_GMX_MOLECULE_TYPE},
    {"molecules", .role = TS_GMX_MOLECULES},
    {"intermolecular_interactions", TS_GMX_UNBUILT_IN_SYSTEM, .remedy = "merge the molecules into one type"},
    {"atoms", .role = TS_GMX_ATOMS},
    {"bonds", TS_GMX_TERMS, .family = TS_GMX_BONDS},
    {"constraints", TS_GMX_TERMS, .family = TS_GMX_CONSTRAINTS},
    {"angles", TS_GMX_TERMS, .family = TS_GMX_ANGLES},
    {"dihedrals", TS_GMX_TERMS, .family = TS_GMX_DIHEDRALS},
    {"pairs", TS_GMX_TERMS, .family = TS_GMX_PAIRS},
    {"exclusions", .role = TS_GMX_EXCLUSIONS},
    {"settles", .role = TS_GMX_SETTLES},
    UNBUILT("cmap", "use a force field without CMAP"),
    UNBUILT("pairs_nb", "use [ pairs ]"),
    UNBUILT("virtual_sites1", NO_SITES),
    UNBUILT("virtual_sites2", NO_SITES),
    UNBUILT("virtual_sites3", NO_SITES),
    UNBUILT("virtual_sites4", NO_SITES),
    UNBUILT("virtual_sitesn", NO_SITES),
    UNBUILT("dummies1", NO_SITES),
    UNBUILT("dummies2", NO_SITES),
    UNBUILT("dummies3", NO_SITES),
    UNBUILT("dummies4", NO_SITES),
    UNBUILT("dummiesn", NO_SITES),
    UNBUILT("position_restraints", NO_RESTRAINTS),
    UNBUILT("distance_restraints", NO_RESTRAINTS),
    UNBUILT("dihedral_restraints", NO_RESTRAINTS),
    UNBUILT("orientation_restraints", NO_RESTRAINTS),
    UNBUILT("angle_restraints", NO_RESTRAINTS),
    UNBUILT("angle_restraints_z", NO_RESTRAINTS),
    UNBUILT("polarization", NO_POLARIZATION),
    UNBUILT("water_polarization", NO_POLARIZATION),
    UNBUILT("thole_polarization", NO_POLARIZATION),
};

typedef struct {
    const ts_gmx_section *section; /* null before the first */
    ts_words words;
    ts_gmx_force_field field;
    ts_list molecules; /* ts_gmx_molecule */
    ts_names molecule_names;
    bool in_molecule;
    ts_list blocks; /* ts_molecule_block, whose type is a position in `molecules` */
} top_reader;

static ts_gmx_molecule *molecule_at(const top_reader *reader, int32_t position)
{
    return (ts_gmx_molecule *)reader->molecules.items + position;
}

/* GROMACS reads section names without regard to case, - and _. */
static bool names_section(const char *written, const char *name)
{
    for (;; written++, name++) {
        written += strspn(written, "-_");
        name += strspn(name, "_");
        if (tolower((unsigned char)*written) != *name || !*name)
            return !*written && !*name;
    }
}

static ts_status enter_section(top_reader *reader, const ts_gmx_section *section, const ts_origin *origin,
                               ts_error *err)
{
    if (section->role == TS_GMX_UNBUILT_IN_SYSTEM)
        return TS_REFUSE(err, origin, "[ %s ] is not built yet; %s", section->name, section->remedy);
    if (section->role != TS_GMX_DEFAULTS && !reader->field.combination_rule)
        return TS_REFUSE(err, origin, "[ %s ] comes before any [ defaults ]; include the force field first",
                         section->name);
    if (section->role >= TS_GMX_ATOMS && !reader->in_molecule)
        return TS_REFUSE(err, origin, "[ %s ] belongs to no molecule; put it after a [ moleculetype ] and its name",
                         section->name);
    if (section->role == TS_GMX_MOLECULE_TYPE || section->role == TS_GMX_MOLECULES)
        reader->in_molecule = false;
    reader->section = section;
    return TS_OK;
}

static ts_status read_heading(top_reader *reader, char *line, const ts_origin *origin, ts_error *err)
{
    char *end = strchr(line, ']');
    if (!end || end[1])
        return TS_REFUSE(err, origin, "cannot read the heading '%s'; write [ name ] alone on its line", line);
    *end = '\0';
    const char *name = ts_trim(line + 1);
    for (size_t s = 0; s < sizeof sections / sizeof *sections; s++)
        if (names_section(name, sections[s].name))
            return enter_section(reader, &sections[s], origin, err);
    return TS_REFUSE(err, origin, "unknown section [ %s ]; check its spelling", name);
}

static ts_status begin_molecule(top_reader *reader, const ts_words *words, ts_error *err)
{
    ts_gmx_molecule molecule = {.origin = words->origin};
    TS_TRY(ts_words_expect(words, 2, 2, "name nrexcl", err));
    TS_TRY(ts_words_integer(words, 1, "nrexcl", 0, INT32_MAX, &molecule.exclusion_depth, err));
    const int32_t earlier = ts_names_find(&reader->molecule_names, words->word[0]);
    if (earlier >= 0)
        return TS_REFUSE(err, &words->origin, "molecule %s is already defined at %s:%ld; remove or rename one",
                         words->word[0], molecule_at(reader, earlier)->origin.file,
                         molecule_at(reader, earlier)->origin.line);
    const int32_t position = reader->molecules.count;
    TS_TRY(ts_names_set(&reader->molecule_names, words->word[0], position, err));
    TS_TRY(TS_LIST_PUSH(&reader->molecules, molecule, err));
    reader->in_molecule = true;
    molecule_at(reader, position)->name = strdup(words->word[0]);
    return molecule_at(reader, position)->name ? TS_OK : ts_out_of_memory(err, "the topology");
}

/* Letter case may differ where that leaves no doubt. */
static int32_t find_molecule(const top_reader *reader, const char *name)
{
    int32_t found = ts_names_find(&reader->molecule_names, name), matches = 0;
    if (found >= 0)
        return found;
    for (int32_t m = 0; m < reader->molecules.count; m++)
        if (strcasecmp(molecule_at(reader, m)->name, name) == 0) {
            found = m;
            matches++;
        }
    return matches == 1 ? found : -1;
}

static ts_status read_block(top_reader *reader, const ts_words *words, ts_error *err)
{
    int32_t count;
    TS_TRY(ts_words_expect(words, 2, 2, "name count", err));
    TS_TRY(ts_words_integer(words, 1, "the number of molecules", 0, INT32_MAX, &count, err));
    const ts_molecule_block block = {.type = find_molecule(reader, words->word[0]), .count = count};
    if (block.type < 0)
        return TS_REFUSE(err, &words->origin, "unknown molecule %s; check its name, or include its [ moleculetype ]",
                         words->word[0]);
    ts_molecule_block *blocks = reader->blocks.items;
    if (blocks && blocks[reader->blocks.count - 1].type == block.type) {
        blocks[reader->blocks.count - 1].count += count;
        return TS_OK;
    }
    return count > 0 ? TS_LIST_PUSH(&reader->blocks, block, err) : TS_OK;
}

static ts_status read_line(void *context, char *line, const ts_origin *origin, ts_error *err)
{
    top_reader *reader = context;
    const ts_gmx_section *section = reader->section;
    if (*line == '[')
        return read_heading(reader, line, origin, err);
    /* Force fields open with a banner that is not marked as a comment. */
    if (!section || section->role == TS_GMX_NO_ENERGY)
        return TS_OK;
    if (section->role >= TS_GMX_ATOMS)
        return ts_gmx_keep_line(molecule_at(reader, reader->molecules.count - 1), section, line, origin, err);
    ts_words *words = &reader->words;
    words->origin = *origin;
    TS_TRY(ts_words_split(words, line, err));
    switch (section->role) {
    case TS_GMX_DEFAULTS:
        return ts_gmx_read_defaults(&reader->field, words, err);
    case TS_GMX_ATOM_TYPES:
        return ts_gmx_read_atom_type(&reader->field, words, err);
    case TS_GMX_BONDED_TYPES:
        return ts_gmx_read_bonded_type(&reader->field, section->family, words, err);
    case TS_GMX_MOLECULE_TYPE:
        return begin_molecule(reader, words, err);
    default:
        return read_block(reader, words, err);
    }
}

/* Gives new numbers from 0, in order of first use. */
typedef struct {
    int32_t count;
    int32_t *old;        /* of each new number */
    int32_t *new_plus_1; /* of each old number; 0 while unused */
} renumbering;

static int32_t renumber(renumbering *numbers, int32_t old)
{
    if (numbers->new_plus_1[old] == 0) {
        numbers->old[numbers->count++] = old;
        numbers->new_plus_1[old] = numbers->count;
    }
    return numbers->new_plus_1[old] - 1;
}

static ts_status build_molecules(const top_reader *reader, ts_constraints constraints, renumbering *used,
                                 ts_topology *topology, ts_error *err)
{
    for (int32_t b = 0; b < topology->n_blocks; b++)
        topology->blocks[b].type = renumber(used, topology->blocks[b].type);
    topology->types = calloc((size_t)used->count + 1, sizeof *topology->types);
    if (!topology->types)
        return ts_out_of_memory(err, "the topology");
    topology->n_types = used->count;
    for (int32_t t = 0; t < used->count; t++)
        TS_TRY(ts_gmx_build_molecule(&reader->field, molecule_at(reader, used->old[t]), constraints,
                                     &topology->types[t], err));
    return TS_OK;
}

/* Types with equal values stay apart, since their overrides may differ. */
static ts_status build_lj_table(const ts_gmx_force_field *field, renumbering *used, ts_topology *topology,
                                ts_error *err)
{
    for (int32_t t = 0; t < topology->n_types; t++)
        for (int32_t i = 0; i < topology->types[t].n_atoms; i++)
            topology->types[t].atoms[i].lj_type = renumber(used, topology->types[t].atoms[i].lj_type);
    const size_t n = (size_t)used->count;
    topology->lj = calloc(n * n + 1, sizeof *topology->lj);
    if (!topology->lj)
        return ts_out_of_memory(err, "the Lennard-Jones table");
    topology->n_lj_types = used->count;
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b <= a; b++)
            topology->lj[a * n + b] = topology->lj[b * n + a] = ts_gmx_lj_between(
                field, ts_gmx_atom_type_at(field, used->old[a]), ts_gmx_atom_type_at(field, used->old[b]));
    return TS_OK;
}

static ts_status build_topology(const top_reader *reader, const ts_settings *settings, ts_topology *topology,
                                ts_error *err)
{
    if (topology->n_blocks == 0) {
        const ts_origin whole = ts_origin_at(settings->topology, 0);
        return TS_REFUSE(err, &whole,
                         "the topology lists no molecules; check that it is complete and ends with [ molecules ]");
    }
    const size_t n_molecules = (size_t)reader->molecules.count, n_types = (size_t)reader->field.atom_types.count;
    int32_t *room = calloc(2 * (n_molecules + n_types), sizeof *room);
    if (!room)
        return ts_out_of_memory(err, "the topology");
    renumbering molecules = {0, room, room + n_molecules};
    renumbering types = {0, room + 2 * n_molecules, room + 2 * n_molecules + n_types};
    ts_status status = build_molecules(reader, settings->constraints, &molecules, topology, err);
    if (status == TS_OK)
        status = build_lj_table(&reader->field, &types, topology, err);
    free(room);
    return status;
}

ts_status ts_read_top(const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    top_reader reader = {0};
    ts_status status = ts_preprocess(settings, read_line, &reader, err);
    topology->blocks = reader.blocks.items;
    topology->n_blocks = reader.blocks.count;
    if (status == TS_OK)
        status = build_topology(&reader, settings, topology, err);
    for (int32_t m = 0; m < reader.molecules.count; m++)
        ts_gmx_molecule_clear(molecule_at(&reader, m));
    free(reader.molecules.items);
    free(reader.words.storage.items);
    ts_names_clear(&reader.molecule_names);
    ts_gmx_force_field_clear(&reader.field);
    return status;
}
