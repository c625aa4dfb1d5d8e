#include "src/model/elements.h"

#include <ctype.h>
#include <string.h>

static bool is_element(const ts_atom_template *atom, int32_t atomic_number, char initial)
{
    if (atom->atomic_number > 0)
        return atom->atomic_number == atomic_number;
    return toupper((unsigned char)atom->name[strspn(atom->name, "0123456789")]) == initial;
}

bool ts_is_hydrogen(const ts_atom_template *atom)
{
    return is_element(atom, 1, 'H') && (atom->atomic_number == 1 || atom->mass_amu < TS_HEAVIEST_HYDROGEN_AMU);
}

bool ts_is_water_oxygen(const ts_molecule_type *molecule, const ts_bond_graph *graph, int32_t atom)
{
    if (graph->start[atom + 1] - graph->start[atom] != 2 || !is_element(&molecule->atoms[atom], 8, 'O'))
        return false;
    const ts_neighbour *h = &graph->neighbours[graph->start[atom]];
    for (int k = 0; k < 2; k++) {
        if (!ts_is_hydrogen(&molecule->atoms[h[k].atom]))
            return false;
        for (int32_t n = graph->start[h[k].atom]; n < graph->start[h[k].atom + 1]; n++)
            if (graph->neighbours[n].atom != atom && graph->neighbours[n].atom != h[1 - k].atom)
                return false;
    }
    return true;
}
