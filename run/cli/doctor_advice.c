#include "run/cli/doctor_advice.h"

#include <math.h>
#include <string.h>

/* A halo or a transpose is about this large. */
enum { TYPICAL_BYTES = 256 << 10 };

/* Less may be noise. */
static const double CLEAR_GAIN = 1.5;

/* InfiniBand and its like are well within both. */
static const double SLOW_LATENCY_US = 50, SLOW_BYTES_PER_US = 1000;

bool ts_is_usable(const ts_route_trial *trial)
{
    return trial->verdict == TS_ROUTE_WORKS || trial->verdict == TS_ROUTE_UNUSED;
}

/* On the slowest way, which a step waits for. Infinite unless the trial has covered all the ranks' ways. */
static double typical_us(const ts_route_trial *trial)
{
    if (trial->verdict != TS_ROUTE_WORKS || (trial->nodes > 1 && trial->speed[TS_BETWEEN_NODES].bytes_per_us == 0))
        return INFINITY;
    double us = 0;
    for (const ts_route_speed *speed = trial->speed; speed < trial->speed + TS_DISTANCES; speed++)
        if (speed->bytes_per_us > 0)
            us = fmax(us, speed->latency_us + TYPICAL_BYTES / speed->bytes_per_us);
    return us;
}

static ts_transport fastest_of(const ts_route_trial *trials)
{
    ts_transport fastest = TS_TRANSPORT_AUTO;
    for (ts_transport t = TS_TRANSPORT_HOST; (int)t < TS_TRANSPORT_CHOICES; t++)
        if (CLEAR_GAIN * typical_us(&trials[t]) < typical_us(&trials[TS_TRANSPORT_AUTO]) &&
            typical_us(&trials[t]) < typical_us(&trials[fastest]))
            fastest = t;
    return fastest;
}

static void advise_on_choice(ts_doctor_report *report, const ts_route_trial *trials, ts_transport chosen)
{
    const ts_transport fastest = fastest_of(trials);
    const double chosen_us = typical_us(&trials[chosen]), fastest_us = typical_us(&trials[fastest]);
    if (isinf(fastest_us))
        ts_add_advice(report, "no transport works; check the MPI library and the network with their own tests");
    else if (!ts_is_usable(&trials[chosen]))
        ts_add_advice(report, "set parallel.transport = %s, since %s is %s here", ts_transport_words[fastest],
                      ts_transport_words[chosen], ts_verdict_words[trials[chosen].verdict]);
    else if (isfinite(chosen_us) && CLEAR_GAIN * fastest_us < chosen_us &&
             strcmp(trials[fastest].name, trials[chosen].name) != 0)
        ts_add_advice(report, "try parallel.transport = %s with `tessera bench`: it sent %.1f times as fast as %s",
                      ts_transport_words[fastest], chosen_us / fastest_us, ts_transport_words[chosen]);
}

void ts_advise_on_routes(ts_doctor_report *report, const ts_route_trial trials[TS_TRANSPORT_CHOICES],
                         ts_transport chosen)
{
    advise_on_choice(report, trials, chosen);
    if (trials[TS_TRANSPORT_CUDA_MPI].verdict == TS_ROUTE_BROKEN)
        ts_add_advice(report, "set parallel.gpu_aware_mpi = no, since this MPI library fails on device buffers");
    for (ts_transport t = TS_TRANSPORT_PEER; (int)t < TS_TRANSPORT_CHOICES; t++)
        if (trials[t].verdict == TS_ROUTE_BROKEN && t != chosen)
            ts_add_advice(report, "do not use transport = %s: it passes a run's test at start-up, and then fails",
                          ts_transport_words[t]);
    const ts_route_speed *between = &trials[chosen].speed[TS_BETWEEN_NODES];
    if (between->bytes_per_us > 0 &&
        (between->latency_us > SLOW_LATENCY_US || between->bytes_per_us < SLOW_BYTES_PER_US))
        ts_add_advice(report, "the way between nodes is slow; if the cluster has a fast network, check that the "
                              "messages take it and not TCP");
    if (trials[TS_TRANSPORT_HOST].nodes == 1)
        ts_add_advice(report, "all ranks were on one node; run doctor on two or more before a run that spans nodes");
}

void ts_advise_on_run(ts_doctor_report *report, const ts_run_trial *trial, bool on_gpu)
{
    if (trial->problem.status == TS_OK || !trial->is_compared)
        return;
    ts_add_advice(report,
                  "do not trust runs on these ranks; check that all hosts have the same program and input, and "
                  "repeat doctor %son fewer nodes",
                  on_gpu ? "with --set parallel.transport=host, and " : "");
    if (trial->difference[TS_ENERGY_DIFFERENCE] <= ts_difference_limits[TS_ENERGY_DIFFERENCE] &&
        trial->difference[TS_FORCE_DIFFERENCE] <= ts_difference_limits[TS_FORCE_DIFFERENCE])
        ts_add_advice(report, "the start agrees, so a very hot system may have parted by chaos alone; if doctor passes "
                              "with no run file, the cluster is not the cause");
}
