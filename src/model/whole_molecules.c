#include "src/model/whole_molecules.h"

#include "src/model/bond_graph.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* An atom is placed beside its anchor. The first atom of a fragment is its own. */
typedef struct {
    int32_t atom, anchor;
} placement;

/* A spanning forest, grown link by link. */
typedef struct {
    int32_t *parent; /* leads to the representative of an atom's fragment */
    ts_term *links;
    int32_t n_links;
} forest;

static int32_t fragment_of(forest *trees, int32_t atom)
{
    while (trees->parent[atom] != atom)
        atom = trees->parent[atom] = trees->parent[trees->parent[atom]];
    return atom;
}

static void join(forest *trees, int32_t a, int32_t b)
{
    const int32_t first = fragment_of(trees, a), second = fragment_of(trees, b);
    if (first == second)
        return;
    trees->parent[second] = first;
    trees->links[trees->n_links++] = (ts_term){.atom = {a, b}};
}

/* Constraints and bonds come first. The longer terms join only what those leave apart. */
static void grow_forest(forest *trees, const ts_molecule_type *type)
{
    static const int term_atoms[TS_TERM_KINDS] = {[TS_BOND] = 2,    [TS_ANGLE] = 3,     [TS_PERIODIC_DIHEDRAL] = 4,
                                                  [TS_PAIR_14] = 2, [TS_EXCLUSION] = 2, [TS_HARMONIC_DIHEDRAL] = 4};
    for (int32_t i = 0; i < type->n_atoms; i++)
        trees->parent[i] = i;
    for (int32_t g = 0; g < type->n_groups; g++)
        for (int k = 1; k < type->groups[g].n_atoms; k++)
            join(trees, type->groups[g].atom[0], type->groups[g].atom[k]);
    for (int kind = 0; kind < TS_TERM_KINDS; kind++)
        for (int32_t t = 0; t < type->n_terms[kind]; t++)
            for (int k = 1; k < term_atoms[kind]; k++)
                join(trees, type->terms[kind][t].atom[k - 1], type->terms[kind][t].atom[k]);
}

static void order_atoms(const ts_bond_graph *graph, int32_t n_atoms, bool *placed, placement *order)
{
    int32_t head = 0, tail = 0;
    for (int32_t root = 0; root < n_atoms; root++) {
        if (!placed[root])
            order[tail++] = (placement){root, root};
        for (; head < tail; head++) {
            const int32_t from = order[head].atom;
            placed[from] = true;
            for (int32_t k = graph->start[from]; k < graph->start[from + 1]; k++)
                if (!placed[graph->neighbours[k].atom])
                    order[tail++] = (placement){graph->neighbours[k].atom, from};
        }
    }
}

/* Orders the atoms so that each follows its anchor. */
static ts_status plan_order(const ts_molecule_type *type, placement *order, ts_error *err)
{
    const size_t n_atoms = (size_t)type->n_atoms;
    forest trees = {calloc(n_atoms, sizeof(int32_t)), calloc(n_atoms, sizeof(ts_term)), 0};
    bool *placed = calloc(n_atoms, sizeof *placed);
    ts_bond_graph *graph = NULL;
    ts_status status = TS_FAILED;
    if (trees.parent && trees.links && placed) {
        grow_forest(&trees, type);
        status = ts_bond_graph_create(type->n_atoms, trees.links, trees.n_links, &graph, err);
        if (status == TS_OK)
            order_atoms(graph, type->n_atoms, placed, order);
    } else {
        ts_out_of_memory(err, "the bonds");
    }
    ts_bond_graph_destroy(&graph);
    free(trees.parent);
    free(trees.links);
    free(placed);
    return status;
}

/* Moves `r` to its image beside `anchor`, and says whether that was a move. */
static bool move_beside(const ts_box *box, const double anchor[3], double r[3])
{
    bool moved = false;
    for (int d = 2; d >= 0; d--) {
        const double cells = round((r[d] - anchor[d]) / box->vector[d][d]);
        for (int k = 0; k <= d; k++)
            r[k] -= cells * box->vector[d][k];
        moved |= cells != 0;
    }
    return moved;
}

static ts_status make_whole(const ts_molecule_type *type, const placement *order, const ts_box *box, double (*r)[3],
                            const ts_origin *origin, ts_error *err)
{
    for (int32_t i = 0; i < type->n_atoms; i++)
        move_beside(box, r[order[i].anchor], r[order[i].atom]);
    for (int32_t b = 0; b < type->n_terms[TS_BOND]; b++) {
        const int32_t *atom = type->terms[TS_BOND][b].atom;
        if (move_beside(box, r[atom[0]], r[atom[1]])) {
            ts_fail(err, TS_BAD_INPUT, origin,
                    "the bond of atoms %d and %d joins molecule %s to its own image, and periodic molecules are not "
                    "built yet",
                    atom[0] + 1, atom[1] + 1, type->name);
            return ts_advise(err, "check the box, and that the atoms are in the topology's order");
        }
    }
    return TS_OK;
}

static ts_status make_type_whole(const ts_topology *topology, int32_t t, placement *order, ts_share *share,
                                 const ts_origin *origin, ts_error *err)
{
    const ts_molecule_type *type = &topology->types[t];
    TS_TRY(plan_order(type, order, err));
    double(*r)[3] = (double(*)[3])share->position_nm;
    /* Counted from the start of the share, which may lie within a copy. */
    int64_t block_start = -(share->first_id % (ts_topology_atoms(topology) / topology->copies));
    for (int32_t b = 0; block_start < share->count; b = (b + 1) % topology->n_blocks) {
        const ts_molecule_block block = topology->blocks[b];
        const int64_t block_end = block_start + block.count * topology->types[block.type].n_atoms;
        if (block.type == t)
            for (int64_t i = block_start > 0 ? block_start : 0; i < block_end && i < share->count; i += type->n_atoms)
                TS_TRY(make_whole(type, order, &share->box, r + i, origin, err));
        block_start = block_end;
    }
    return TS_OK;
}

ts_status ts_make_molecules_whole(const ts_topology *topology, ts_share *share, const ts_origin *origin, ts_error *err)
{
    for (int32_t t = 0; t < topology->n_types; t++) {
        placement *order = calloc((size_t)topology->types[t].n_atoms, sizeof *order);
        if (!order)
            return ts_out_of_memory(err, "the bonds");
        const ts_status status = make_type_whole(topology, t, order, share, origin, err);
        free(order);
        TS_TRY(status);
    }
    return TS_OK;
}
