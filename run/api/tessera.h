/* Tessera as a library, for C and C++. The manual is docs/library.md.
 *
 * Numbers are in the run's units (system.units), as in its energy log. An array of atoms has x, y and z for every atom
 * of the system, in input order, on every rank.
 *
 * A function that returns a status is collective: all ranks of the simulation call it with the same arguments, and get
 * the same status. Its `error` may be null. A simulation is for one thread at a time, which may be any thread. */
#ifndef TESSERA_H
#define TESSERA_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tessera_simulation tessera_simulation;

/* These are the program's exit statuses too. */
typedef enum {
    TESSERA_OK = 0,
    TESSERA_BAD_INPUT = 2, /* the call was refused, and the simulation is as it was */
    TESSERA_FAILED = 3     /* the dynamics, a device, the memory or the disk has failed */
} tessera_status;

typedef struct {
    tessera_status status;
    char message[1024]; /* "file:line: cause; remedy", or empty */
} tessera_error;

typedef enum { TESSERA_DEVICE_AUTO, TESSERA_DEVICE_CPU, TESSERA_DEVICE_GPU } tessera_device;

/* Zeros give the defaults. Nothing that it points to is needed after tessera_create, except `context`. */
typedef struct {
    const char *file;            /* a run file, a checkpoint to continue, or null */
    const char *const *settings; /* "section.key=value", ending with a null; they override the file */
    const void *comm;            /* the address of an MPI_Comm, or null for this process alone */
    tessera_device device;
    const int *gpu;     /* the index of this rank's GPU, or null to share a node's GPUs out among its ranks */
    int threads;        /* of this rank on a CPU, or 0 for OpenMP's number */
    bool ignore_output; /* accept [output] keys that ask for files, though the library writes none by itself */

    /* Both may be null. They may be called on any rank, from a thread of the library, and must not call it. */
    void (*on_warning)(void *context, const char *text);
    /* Must end all ranks, as MPI_Abort does. It is called if a GPU fails while other ranks' GPUs wait for its signal,
     * and from a thread of the library's if a call makes no progress for parallel.timeout. Without it, GPUs exchange
     * atoms through MPI, which is slower, and a call waits for ever for a rank that has stalled. */
    void (*on_abort)(void *context, int rank, const char *text);
    void *context;
} tessera_options;

/* What is measured at the present step. The tensors are symmetric. */
typedef struct {
    double time;
    double potential, kinetic;
    double conserved; /* their sum, less what thermostats and barostats have put in */
    double temperature, density;
    double pressure; /* the mean of the tensor's diagonal */
    double pressure_tensor[3][3];
    double virial[3][3]; /* -dU/d(strain); in dynamics, with the constraint forces */
    bool has_converged;  /* a minimisation has met its tolerance */
} tessera_report;

const char *tessera_version(void);

/* Starts MPI if the caller has not. After a failure *sim is null. */
tessera_status tessera_create(const tessera_options *options, tessera_simulation **sim, tessera_error *error);

/* Waits for any submitted steps, and clears the pointer, which may be null already. Collective. */
void tessera_destroy(tessera_simulation **sim);

/* Takes so many steps. A minimisation stops earlier if it converges. */
tessera_status tessera_run(tessera_simulation *sim, int64_t steps, tessera_error *error);

/* The same on a thread of its own. Until tessera_finish has waited for it and given its status, all other calls that
 * return a status are refused. */
tessera_status tessera_submit(tessera_simulation *sim, int64_t steps, tessera_error *error);
tessera_status tessera_finish(tessera_simulation *sim, tessera_error *error);

int64_t tessera_atoms(const tessera_simulation *sim);
int64_t tessera_step(const tessera_simulation *sim);      /* without any that are submitted and not finished */
const char *tessera_units(const tessera_simulation *sim); /* "md", "real", "metal" or "lj" */

/* The terms that this system has, such as "lj", from index 0 on; then "potential"; then null. */
const char *tessera_energy_name(const tessera_simulation *sim, int index);
tessera_status tessera_get_energy(tessera_simulation *sim, const char *name, double *energy, tessera_error *error);
tessera_status tessera_get_report(tessera_simulation *sim, tessera_report *report, tessera_error *error);

/* Positions are not wrapped into the box. Velocities are those at the time of the positions. The box is nine numbers:
 * the vectors a, b and c in turn, with a along x and b in the xy plane. */
tessera_status tessera_get_positions(tessera_simulation *sim, double *positions, tessera_error *error);
tessera_status tessera_get_velocities(tessera_simulation *sim, double *velocities, tessera_error *error);
tessera_status tessera_get_forces(tessera_simulation *sim, double *forces, tessera_error *error);
tessera_status tessera_get_box(tessera_simulation *sim, double *box, tessera_error *error);

/* Replaces whichever are not null, as if a run began from them, and computes the forces once. A box without positions
 * stretches the system with it. */
tessera_status tessera_set_state(tessera_simulation *sim, const double *positions, const double *velocities,
                                 const double *box, tessera_error *error);
tessera_status tessera_set_positions(tessera_simulation *sim, const double *positions, tessera_error *error);
tessera_status tessera_set_velocities(tessera_simulation *sim, const double *velocities, tessera_error *error);
tessera_status tessera_set_box(tessera_simulation *sim, const double *box, tessera_error *error);

/* The value in force of "section.key", as a run file would give it; empty if it has none. The text lasts until the next
 * tessera_get of this simulation. */
tessera_status tessera_get(tessera_simulation *sim, const char *key, const char **text, tessera_error *error);

/* Changes a live key from the present step on: a temperature, a pressure, a restraint's k or a field. The text is as a
 * run file would give it. */
tessera_status tessera_set(tessera_simulation *sim, const char *key, const char *text, tessera_error *error);

/* A file that is at `path` stays until the new one is whole and on the disk. The name ends in .h5. */
tessera_status tessera_write_checkpoint(tessera_simulation *sim, const char *path, tessera_error *error);

#ifdef __cplusplus
}
#endif

#endif
