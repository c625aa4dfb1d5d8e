/* The %FLAG sections of an Amber topology, as lists of values. */
#ifndef TS_IO_FORMATS_AMBER_SECTIONS_H
#define TS_IO_FORMATS_AMBER_SECTIONS_H

#include "io/formats/list.h"
#include "src/model/topology.h"

/* Each section that is read, and what it holds. */
#define TS_AMBER_SECTIONS(X)                     \
    X(POINTERS, INTEGERS)                        \
    X(ATOM_NAME, LABELS)                         \
    X(AMBER_ATOM_TYPE, LABELS)                   \
    X(CHARGE, REALS)                             \
    X(MASS, REALS)                               \
    X(ATOMIC_NUMBER, INTEGERS)                   \
    X(ATOM_TYPE_INDEX, INTEGERS)                 \
    X(RESIDUE_LABEL, LABELS)                     \
    X(RESIDUE_POINTER, INTEGERS)                 \
    X(NUMBER_EXCLUDED_ATOMS, INTEGERS)           \
    X(EXCLUDED_ATOMS_LIST, INTEGERS)             \
    X(NONBONDED_PARM_INDEX, INTEGERS)            \
    X(LENNARD_JONES_ACOEF, REALS)                \
    X(LENNARD_JONES_BCOEF, REALS)                \
    X(LENNARD_JONES_CCOEF, REALS)                \
    X(LENNARD_JONES_14_ACOEF, REALS)             \
    X(LENNARD_JONES_14_BCOEF, REALS)             \
    X(HBOND_ACOEF, REALS)                        \
    X(HBOND_BCOEF, REALS)                        \
    X(IPOL, INTEGERS)                            \
    X(POLARIZABILITY, REALS)                     \
    X(BONDS_INC_HYDROGEN, INTEGERS)              \
    X(BONDS_WITHOUT_HYDROGEN, INTEGERS)          \
    X(BOND_FORCE_CONSTANT, REALS)                \
    X(BOND_EQUIL_VALUE, REALS)                   \
    X(ANGLES_INC_HYDROGEN, INTEGERS)             \
    X(ANGLES_WITHOUT_HYDROGEN, INTEGERS)         \
    X(ANGLE_FORCE_CONSTANT, REALS)               \
    X(ANGLE_EQUIL_VALUE, REALS)                  \
    X(DIHEDRALS_INC_HYDROGEN, INTEGERS)          \
    X(DIHEDRALS_WITHOUT_HYDROGEN, INTEGERS)      \
    X(DIHEDRAL_FORCE_CONSTANT, REALS)            \
    X(DIHEDRAL_PERIODICITY, REALS)               \
    X(DIHEDRAL_PHASE, REALS)                     \
    X(SCEE_SCALE_FACTOR, REALS)                  \
    X(SCNB_SCALE_FACTOR, REALS)                  \
    X(CMAP_COUNT, INTEGERS)                      \
    X(CMAP_RESOLUTION, INTEGERS)                 \
    X(CMAP_PARAMETER, REALS)                     \
    X(CMAP_INDEX, INTEGERS)                      \
    X(CTITLE, TEXT)                              \
    X(CHARMM_UREY_BRADLEY_COUNT, INTEGERS)       \
    X(CHARMM_UREY_BRADLEY, INTEGERS)             \
    X(CHARMM_UREY_BRADLEY_FORCE_CONSTANT, REALS) \
    X(CHARMM_UREY_BRADLEY_EQUIL_VALUE, REALS)    \
    X(CHARMM_NUM_IMPROPERS, INTEGERS)            \
    X(CHARMM_NUM_IMPR_TYPES, INTEGERS)           \
    X(CHARMM_IMPROPERS, INTEGERS)                \
    X(CHARMM_IMPROPER_FORCE_CONSTANT, REALS)     \
    X(CHARMM_IMPROPER_PHASE, REALS)

#define TS_AMBER_FLAG(name, content) TS_FLAG_##name,
typedef enum { TS_AMBER_SECTIONS(TS_AMBER_FLAG) TS_FLAGS } ts_amber_flag;

/* Places in POINTERS, by Amber's names. */
enum {
    TS_NATOM = 0,
    TS_NTYPES = 1,
    TS_NBONH = 2,
    TS_NTHETH = 4,
    TS_NPHIH = 6,
    TS_NNB = 10,
    TS_NRES = 11,
    TS_NBONA = 12,
    TS_NTHETA = 13,
    TS_NPHIA = 14,
    TS_NUMBND = 15,
    TS_NUMANG = 16,
    TS_NPTRA = 17,
    TS_IFPERT = 20,
    TS_IFCAP = 29
};

typedef char ts_amber_label[TS_NAME_BYTES];

typedef struct {
    ts_list values; /* int32_t, double or ts_amber_label. The grids of CMAP_PARAMETER_01 and so on follow one another */
    long line;      /* of the first value; 0 where the file has no such section */
    int32_t in_a_line;
} ts_amber_section;

typedef struct {
    ts_origin origin;
    ts_amber_section sections[TS_FLAGS];
} ts_amber_file;

/* Fills a zeroed file. Refuses a section that may carry energy and is not read. */
ts_status ts_amber_read_sections(const char *path, const ts_origin *named_at, ts_amber_file *file, ts_error *err);
void ts_amber_release(ts_amber_file *file);

const char *ts_amber_flag_name(ts_amber_flag flag);

/* Refuses a section that does not have `count` values. An empty one may be absent. */
ts_status ts_amber_expect(const ts_amber_file *file, ts_amber_flag flag, int64_t count, ts_error *err);

/* Refuses value `index` of a section. The format gives "cause; remedy". */
ts_status ts_amber_refuse(const ts_amber_file *file, ts_amber_flag flag, int64_t index, ts_error *err,
                          const char *format, ...) __attribute__((format(printf, 5, 6)));

static inline bool ts_amber_has(const ts_amber_file *file, ts_amber_flag flag)
{
    return file->sections[flag].line > 0;
}

static inline const int32_t *ts_amber_integers(const ts_amber_file *file, ts_amber_flag flag)
{
    return file->sections[flag].values.items;
}

static inline const double *ts_amber_reals(const ts_amber_file *file, ts_amber_flag flag)
{
    return file->sections[flag].values.items;
}

/* 0 where the section is absent or shorter. */
static inline int32_t ts_amber_count(const ts_amber_file *file, ts_amber_flag flag, int place)
{
    return place < file->sections[flag].values.count ? ts_amber_integers(file, flag)[place] : 0;
}

#endif
