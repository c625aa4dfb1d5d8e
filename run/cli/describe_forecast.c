#include "run/cli/describe_forecast.h"

#include "run/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *key, *title;
    double scale;
    int decimals;
} FIGURES[TS_RANK_FIGURES] = {
    [TS_HOME_ATOMS] = {"home_atoms", "atoms", 1, 0},
    [TS_HALO_ATOMS] = {"halo_atoms", "halo atoms", 1, 0},
    [TS_PENCIL_POINTS] = {"pencil_points", "mesh points in its pencil", 1, 0},
    [TS_DEVICE_BYTES] = {"gpu_bytes", "GPU memory, MB", 1e-6, 1},
    [TS_HOST_BYTES] = {"host_bytes", "host memory, MB", 1e-6, 1},
    [TS_SENT_BYTES] = {"sent_bytes_a_step", "sent a step, kB", 1e-3, 1},
    [TS_SENT_MESSAGES] = {"messages_a_step", "messages a step", 1, 0},
};

static const struct {
    const char *key, *title;
    size_t offset;
} PARTS[] = {
    {"pairs", "pairs", offsetof(ts_step_time, pairs)},
    {"bonded", "bonded terms", offsetof(ts_step_time, bonded)},
    {"mesh", "mesh", offsetof(ts_step_time, mesh)},
    {"integration", "integration", offsetof(ts_step_time, integration)},
    {"lists", "lists and rebuilds", offsetof(ts_step_time, lists)},
    {"packing", "packing", offsetof(ts_step_time, packing)},
    {"halo_messages", "halo messages", offsetof(ts_step_time, halo_messages)},
    {"mesh_messages", "mesh messages", offsetof(ts_step_time, mesh_messages)},
};

enum { N_PARTS = sizeof PARTS / sizeof *PARTS };

/* The busiest rank's atoms over the mean, from which it is worth a word. */
static const double UNEVEN = 1.1;

typedef struct {
    double least, mean, most;
} range;

static range range_of(const ts_forecast *forecast, int ranks, int figure)
{
    range r = {.least = INFINITY};
    for (int rank = 0; rank < ranks; rank++) {
        const double value = forecast->by_rank[rank][figure];
        r = (range){fmin(r.least, value), r.mean + value, fmax(r.most, value)};
    }
    r.mean /= ranks;
    return r;
}

static double part_us(const ts_forecast *forecast, int part)
{
    return *(const double *)((const char *)&forecast->time + PARTS[part].offset);
}

static const char *measured_on(const ts_forecast_request *request)
{
    return (request->on_gpu ? &ts_gpu_costs : &ts_cpu_costs)->measured_on;
}

static json_t *describe_model(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast)
{
    json_t *parts = json_object();
    for (int part = 0; part < N_PARTS; part++)
        json_object_set_new(parts, PARTS[part].key, json_real(part_us(forecast, part)));
    json_t *model = json_pack("{ss sf sf sf so}", "rank_like", measured_on(request), "latency_us",
                              request->network.latency_us, "bandwidth_GB_per_s", 1e-3 * request->network.bytes_per_us,
                              "us_per_step", forecast->time.step, "parts_us", parts);
    if (job->settings.method == TS_DYNAMICS)
        json_object_set_new(model, "ns_per_day",
                            json_real(1e-3 * ts_ps_per_day(&job->settings, 1e-6 * forecast->time.step)));
    return model;
}

static json_t *describe_ranks(const ts_forecast *forecast, int ranks)
{
    json_t *all = json_array();
    for (int rank = 0; rank < ranks; rank++) {
        json_t *one = json_object();
        for (int f = 0; f < TS_RANK_FIGURES; f++)
            json_object_set_new(one, FIGURES[f].key, json_integer(llround(forecast->by_rank[rank][f])));
        json_array_append_new(all, one);
    }
    return all;
}

json_t *ts_describe_forecast(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast)
{
    const ts_unit_system units = job->settings.units;
    json_t *out = json_pack("{sI si ss ss so}", "atoms", (json_int_t)ts_topology_atoms(job->topology), "ranks",
                            request->ranks, "device", forecast->plan.device, "units", ts_unit_system_name(units),
                            "plan", ts_describe_division(&forecast->plan, units));
    json_object_set_new(out, "ranks_a_node", json_integer(request->node_ranks));
    json_object_set_new(out, "ranks_a_gpu", json_integer(request->gpu_ranks));
    for (int f = 0; f < TS_RANK_FIGURES; f++) {
        const range r = range_of(forecast, request->ranks, f);
        json_object_set_new(out, FIGURES[f].key,
                            json_pack("{sI sf sI}", "least", (json_int_t)llround(r.least), "mean", r.mean, "most",
                                      (json_int_t)llround(r.most)));
    }
    json_object_set_new(out, "modelled", describe_model(job, request, forecast));
    json_object_set_new(out, "by_rank", describe_ranks(forecast, request->ranks));
    return out;
}

static void print_ranks(const ts_forecast *forecast, int ranks)
{
    printf("\n%-28s %14s %14s %14s\n", "predicted for a rank", "least", "mean", "most");
    for (int f = 0; f < TS_RANK_FIGURES; f++) {
        const range r = range_of(forecast, ranks, f);
        const double scale = FIGURES[f].scale;
        const int decimals = FIGURES[f].decimals;
        if (r.most > 0)
            printf("  %-26s %14.*f %14.*f %14.*f\n", FIGURES[f].title, decimals, scale * r.least, decimals,
                   scale * r.mean, decimals, scale * r.most);
    }
    const range atoms = range_of(forecast, ranks, TS_HOME_ATOMS);
    if (atoms.most > UNEVEN * atoms.mean)
        puts("The atoms are spread unevenly, and these figures are for domains of equal size. Unless parallel.balance "
             "= no,\n"
             "the run moves their borders, and may choose another grid.");
}

static void print_model(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast)
{
    printf("\nmodelled, not measured: each rank like %s, latency %.4g us, bandwidth %.4g GB/s a rank\n",
           measured_on(request), request->network.latency_us, 1e-3 * request->network.bytes_per_us);
    for (int part = 0; part < N_PARTS; part++)
        if (part_us(forecast, part) > 0)
            printf("  %-26s %14.1f us\n", PARTS[part].title, part_us(forecast, part));
    printf("  %-26s %14.1f us", request->on_gpu ? "step, with overlap" : "step", forecast->time.step);
    if (job->settings.method == TS_DYNAMICS) {
        fputs(", ", stdout);
        ts_print_pace(&job->settings, 1e-6 * forecast->time.step);
    }
    putchar('\n');
}

void ts_print_forecast(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast,
                       bool is_local)
{
    const ts_plan *plan = &forecast->plan;
    const bool fell_back = !request->on_gpu && is_local;
    printf("system   %" PRId64 " atoms\n", ts_topology_atoms(job->topology));
    printf("device   %s, %d rank%s%s\n", plan->device, request->ranks, request->ranks == 1 ? "" : "s",
           fell_back ? " (there is no usable GPU here; --device gpu plans for GPUs all the same)" : "");
    if (request->on_gpu && request->ranks > 1)
        printf("nodes    of up to %d ranks (--ranks-a-node), with %d on each GPU\n", request->node_ranks,
               request->gpu_ranks);
    printf("domains  %d x %d x %d\n", plan->domains[0], plan->domains[1], plan->domains[2]);
    ts_print_pairs_and_mesh(job, plan);
    print_ranks(forecast, request->ranks);
    print_model(job, request, forecast);
}
