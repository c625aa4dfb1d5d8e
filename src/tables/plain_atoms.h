/* Which atoms a GPU lists apart as plain: they have no Lennard-Jones, and its pair kernel has a shorter loop for them.
 */
#ifndef TS_TABLES_PLAIN_ATOMS_H
#define TS_TABLES_PLAIN_ATOMS_H

#include "src/tables/tables.h"

/* Once the tables have all atoms. */
void ts_choose_plain_atoms(ts_tables *tables, const ts_topology *topology);

#endif
