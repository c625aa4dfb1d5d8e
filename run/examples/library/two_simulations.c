/* Two Lennard-Jones crystals at once in each process, and then one on each half of the ranks: mpirun -n 4 it. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <tessera.h>

static tessera_error error;

static void require(bool is_right, const char *otherwise)
{
    if (is_right)
        return;
    fprintf(stderr, "two_simulations: %s\n", otherwise);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static tessera_simulation *start(const char *temperature, const MPI_Comm *comm)
{
    const char *settings[] = {"system.units=lj",   "system.lattice=fcc 1.68", "system.replicate=6 6 6",  temperature,
                              "forces.cutoff=2.5", "dynamics.seed=1",         "dynamics.timestep=0.005", NULL};
    tessera_simulation *sim;
    require(!tessera_create(&(tessera_options){.settings = settings, .comm = comm}, &sim, &error), error.message);
    require(!tessera_submit(sim, 100, &error), error.message);
    return sim;
}

static double final_temperature(tessera_simulation *sim)
{
    tessera_report report = {0};
    require(!tessera_finish(sim, &error) && !tessera_get_report(sim, &report, &error), error.message);
    require(tessera_step(sim) == 100 && tessera_atoms(sim) == 864, "the simulation is not the one asked for");
    tessera_destroy(&sim);
    return report.temperature;
}

int main(int argc, char **argv)
{
    int rank, ranks, thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *temperatures[] = {"dynamics.temperature=0.4", "dynamics.temperature=1.6"};

    tessera_simulation *cold = start(temperatures[0], NULL), *hot = start(temperatures[1], NULL);
    const double alone[] = {final_temperature(cold), final_temperature(hot)};
    require(fabs(alone[0] - 0.2) < 0.04 && fabs(alone[1] - 0.8) < 0.16, "half the heat should have become potential");

    MPI_Comm half;
    const int side = 2 * rank / ranks;
    MPI_Comm_split(MPI_COMM_WORLD, side, rank, &half);
    const double together = final_temperature(start(temperatures[side], &half));
    require(fabs(together / alone[side] - 1) < 1e-3, "the ranks together differ from one alone");
    printf("rank %d: T = %.4f and %.4f alone, and %.4f on its half\n", rank, alone[0], alone[1], together);
    MPI_Comm_free(&half);
    return MPI_Finalize();
}
