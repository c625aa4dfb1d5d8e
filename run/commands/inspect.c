/* `tessera inspect`: what a checkpoint holds, and whether it is whole. */
#include "io/checkpoint/checkpoint.h"
#include "run/commands/describe.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *describe_molecules(const ts_topology *topology)
{
    json_t *molecules = json_array();
    for (int32_t t = 0; t < topology->n_types; t++)
        json_array_append_new(molecules, json_pack("{so? si sI}", "name", json_string(topology->types[t].name), "atoms",
                                                   topology->types[t].n_atoms, "count",
                                                   (json_int_t)ts_topology_molecules(topology, t)));
    return molecules;
}

static json_t *describe_checkpoint(const ts_checkpoint *checkpoint)
{
    const ts_run_state *state = &checkpoint->state;
    json_t *box = json_array();
    for (int v = 0; v < 3; v++) {
        const double *vector = checkpoint->share->box.vector[v];
        json_array_append_new(box, json_pack("[fff]", vector[0], vector[1], vector[2]));
    }
    return json_pack("{sb si sI sf sI so so so sO}", "whole", true, "format_version", checkpoint->format, "step",
                     (json_int_t)state->step, "time", state->time_ps, "atoms",
                     (json_int_t)ts_topology_atoms(checkpoint->topology), "box", box, "molecules",
                     describe_molecules(checkpoint->topology), "pme", ts_describe_ewald(&state->ewald), "settings",
                     checkpoint->settings);
}

static void print_settings(json_t *settings)
{
    const char *section, *key;
    json_t *keys, *value;
    json_object_foreach (settings, section, keys) {
        printf("\n[%s]\n", section);
        json_object_foreach (keys, key, value)
            if (json_is_string(value))
                printf("%s = %s\n", key, json_string_value(value));
    }
}

static void print_checkpoint(const char *path, const ts_checkpoint *checkpoint)
{
    const ts_topology *topology = checkpoint->topology;
    const ts_box *box = &checkpoint->share->box;
    const ts_ewald_plan *ewald = &checkpoint->state.ewald;
    printf("%s is a whole checkpoint of format %d\n", path, checkpoint->format);
    printf("step     %" PRId64 " (%g ps)\n", checkpoint->state.step, checkpoint->state.time_ps);
    printf("system   %" PRId64 " atoms\n", ts_topology_atoms(topology));
    for (int32_t t = 0; t < topology->n_types; t++)
        printf("         %" PRId64 " x %s\n", ts_topology_molecules(topology, t), topology->types[t].name);
    printf("box      edges of %g, %g and %g nm, %g nm^3\n", ts_box_edge(box, 0), ts_box_edge(box, 1),
           ts_box_edge(box, 2), ts_box_volume(box));
    if (ewald->order > 0)
        printf("PME      grid %d x %d x %d, order %d\n", ewald->grid[0], ewald->grid[1], ewald->grid[2], ewald->order);
    print_settings(checkpoint->settings);
}

ts_status ts_command_inspect(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    ts_checkpoint checkpoint;
    if (ts_checkpoint_read(comm, options->file, &checkpoint, err) != TS_OK) {
        if (options->json && checkpoint.damaged)
            ts_print_json(comm, json_pack("{sb so?}", "whole", false, "problem", json_string(err->message)));
        return checkpoint.damaged ? ts_advise(err, "try the checkpoint before it") : err->status;
    }
    if (options->json)
        ts_print_json(comm, describe_checkpoint(&checkpoint));
    else if (comm->rank == 0)
        print_checkpoint(options->file, &checkpoint);
    ts_checkpoint_release(&checkpoint);
    return TS_OK;
}
