/* Selections, and the index files that they name. The system is read once, so that mutations go to the selections. */
#include "io/selections/selections.h"
#include "tests/fuzz/harness.h"

#include <stdio.h>

static const char system_text[] =
    "[defaults]\n1 2\n[atomtypes]\nCA 6 12 0 A 0 0\nca 6 12 0 A 0 0\nH 1 1 0 A 0 0\nO 8 16 0 A 0 0\nM 0 0 0 V 0 0\n"
    "[moleculetype]\nP 1\n[atoms]\n1 CA 1 NALA CA 1\n2 H 1 NALA HA 1\n3 CA 2 HSD CA 1\n4 O 2 HSD OR 1\n"
    "5 ca 3 LIG C1' 1\n6 ca 3 LIG C1* 1\n[moleculetype]\nW 1\n[atoms]\n1 O 1 XYZ OW 1\n2 H 1 XYZ HW1 1\n"
    "3 H 1 XYZ HW2 1\n4 M 1 XYZ MW 1\n[virtual_sites3]\n4 1 2 3 1 0.1 0.1\n[molecules]\nP 1\nW 2\n";

static ts_topology *topology;
static ts_slice *slice;

static void build_system(ts_error *err)
{
    FILE *file = fopen("system.top", "w");
    fputs(system_text, file);
    fclose(file);
    ts_read_settings(&comm, NULL, (const char *[]){"system.topology=system.top", "system.replicate=1 1 2"}, 2,
                     &settings, err);
    ts_read_topology(&comm, &settings, &topology, err);
    remove("system.top");
    assert(topology && ts_slice_create(topology, 0, 1, &slice, err) == TS_OK);
    slice->box = (ts_box){{{4, 0, 0}, {1, 4, 0}, {1, 1, 8}}};
    for (int64_t k = 0; k < 3 * slice->count; k++)
        slice->position_nm[k] = 0.1 * (double)k;
}

ts_status read_input(ts_error *err)
{
    if (!slice)
        build_system(err);
    TS_TRY(ts_read_settings(&comm, "run.ini", (const char *[]){"restraints.reference="}, 1, &settings, err));
    for (const ts_key *key = settings.keys; key < settings.keys + settings.n_keys; key++)
        if (ts_module_path(&settings, key)) /* of a named section */
            return TS_OK;
    const ts_selectable system = {&comm, &settings, "run.ini", topology, slice, settings.seed > 0, TS_ALL_COPIES, NULL};
    ts_atom_data atom_data = {0};
    const ts_status status = ts_select_atoms(&system, &atom_data, err);
    ts_atom_data_release(&atom_data);
    return status;
}
