#include "src/model/elements.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char symbols[][3] = {
    "",   "H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al", "Si", "P",  "S",  "Cl",
    "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn", "Ga", "Ge", "As", "Se", "Br",
    "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",
    "Xe", "Cs", "Ba", "La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu",
    "Hf", "Ta", "W",  "Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac",
    "Th", "Pa", "U",  "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr"};

enum { CURIUM = 96, HEAVIEST_ELEMENT = sizeof symbols / sizeof *symbols - 1 };

const char *ts_element_symbol(int32_t atomic_number)
{
    return symbols[atomic_number > 0 && atomic_number <= HEAVIEST_ELEMENT ? atomic_number : 0];
}

int32_t ts_atomic_number(const char *symbol)
{
    int32_t number = CURIUM;
    while (number > 0 && strcasecmp(symbol, symbols[number]) != 0)
        number--;
    return number;
}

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
