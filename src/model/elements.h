/* The elements' symbols, which atoms are hydrogens, and which are the oxygens of water. */
#ifndef TS_MODEL_ELEMENTS_H
#define TS_MODEL_ELEMENTS_H

#include "src/model/bond_graph.h"

/* Above any repartitioned hydrogen, and far below Hg, Hf and Ho. */
#define TS_HEAVIEST_HYDROGEN_AMU 6.0

/* Empty for a number that is no element's. */
const char *ts_element_symbol(int32_t atomic_number);

/* In any letter case; 0 for a word that is no element's symbol. It stops at curium, since an atom named CF or NO is
 * a carbon or a nitrogen. */
int32_t ts_atomic_number(const char *symbol);

/* By atomic number, or else by name. Mass alone cannot tell, since it may have been repartitioned. */
bool ts_is_hydrogen(const ts_atom_template *atom);

/* An oxygen with two hydrogens, which may be linked to each other and to nothing else. */
bool ts_is_water_oxygen(const ts_molecule_type *molecule, const ts_bond_graph *graph, int32_t atom);

#endif
