/* Each rank sends to the next in a ring, and the ring then sends back. A sending waits for the one before it to
 * arrive, as a step's exchanges do, so its time is that of one way. */
#include "run/doctor/route_trial.h"

#include "comm/exchange.h"
#include "run/doctor/ring.h"
#include "run/doctor/trial_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Libraries change their protocol with the size, and some fail only beyond the first. */
const int ts_trial_bytes[TS_TRIAL_SIZES] = {8, 1 << 10, 16 << 10, 128 << 10, 1 << 20, 8 << 20};

enum { FEWEST_RETURNS = 2, MOST_RETURNS = 200 };
static const double BATCH_US = 20000;

typedef struct {
    ts_exchange exchange;
    int partner[2];  /* of each side, or -1 */
    uint32_t *words; /* on the host, with room for the largest message */
    int bytes;
    uint32_t serial; /* gives each batch other data, so that nothing stale passes */
} relay;

static uint32_t expected_word(const relay *r, int sender, int index)
{
    return ((uint32_t)index + 1) * 2654435761U + (uint32_t)sender * 40503U + r->serial * 2246822519U;
}

static void load_sides(relay *r, int from)
{
    const ts_fabric *fabric = r->exchange.fabric;
    for (int side = 0; side < 2; side++) {
        if (r->partner[side] < 0)
            continue;
        for (int i = 0; i < r->bytes / (int)sizeof *r->words; i++)
            r->words[i] = side == from ? expected_word(r, fabric->comm->rank, i) : 0;
        ts_overwrite(fabric->processor, r->exchange.side[side].buffer.memory, r->words, (size_t)r->bytes);
    }
}

static void verify_side(relay *r, int side, ts_error *err)
{
    const ts_fabric *fabric = r->exchange.fabric;
    const int sender = r->partner[side];
    if (sender < 0)
        return;
    ts_download(fabric->processor, r->words, r->exchange.side[side].buffer.memory, (size_t)r->bytes);
    if (ts_processor_check(fabric->processor, err) != TS_OK)
        return;
    for (int i = 0; i < r->bytes / (int)sizeof *r->words && err->status == TS_OK; i++)
        if (r->words[i] != expected_word(r, sender, i))
            ts_fail(err, TS_FAILED, NULL, "a message of %d bytes from rank %d to rank %d arrived with wrong data",
                    r->bytes, sender, fabric->comm->rank);
}

/* Sends side `from`, and then back and forth again `returns` times. The host waits for the device only at the end. */
static ts_status send_batch(relay *r, int from, int returns, double *us_a_sending, ts_error *err)
{
    ts_fabric *fabric = r->exchange.fabric;
    const int sendings = 1 + 2 * returns;
    r->serial++;
    load_sides(r, from);
    TS_TRY(ts_fabric_agree(fabric, err));
    const double began_s = MPI_Wtime();
    for (int k = 0; k < sendings; k++)
        ts_exchange_send(&r->exchange, (from + k) % 2);
    fabric->processor->backend->wait(fabric->processor->device, r->exchange.stream);
    *us_a_sending = 1e6 * (MPI_Wtime() - began_s) / sendings;
    ts_fabric_abort_if_stuck(fabric);
    verify_side(r, 1 - from, err);
    ts_comm_max(fabric->comm, us_a_sending, 1);
    return ts_fabric_agree(fabric, err);
}

static double median_of_three(const double x[3])
{
    return fmax(fmin(x[0], x[1]), fmin(fmax(x[0], x[1]), x[2]));
}

static ts_status time_size(relay *r, int bytes, double *us, ts_error *err)
{
    r->bytes = bytes;
    ts_exchange_reset(&r->exchange, 1);
    for (int side = 0; side < 2; side++)
        if (r->partner[side] >= 0)
            ts_exchange_add(&r->exchange, side, r->partner[side], (size_t)bytes);
    TS_TRY(ts_exchange_connect(&r->exchange, err));
    /* The first sending each way pays for connections and for registering memory. */
    double batch_us[3];
    TS_TRY(send_batch(r, 0, 0, us, err));
    TS_TRY(send_batch(r, 1, 0, us, err));
    TS_TRY(send_batch(r, 0, 1, us, err));
    const int returns = (int)fmin(fmax(BATCH_US / (2 * *us), FEWEST_RETURNS), MOST_RETURNS);
    for (int batch = 0; batch < 3; batch++)
        TS_TRY(send_batch(r, (batch + 1) % 2, returns, &batch_us[batch], err));
    *us = median_of_three(batch_us);
    return TS_OK;
}

/* The model's exchange takes latency + bytes / bandwidth. */
static void fit_model(ts_route_speed *speed)
{
    const double largest_us = speed->us[TS_TRIAL_SIZES - 1];
    speed->latency_us = speed->us[0];
    /* On a crowded device both times are mostly waiting, and their difference is noise. */
    speed->bytes_per_us = ts_trial_bytes[TS_TRIAL_SIZES - 1] / fmax(largest_us - speed->latency_us, largest_us / 2);
}

static ts_status time_ring(relay *r, const ts_ring *ring, ts_route_speed *speed, ts_error *err)
{
    r->partner[0] = ring->next;
    r->partner[1] = ring->previous;
    for (int size = 0; size < TS_TRIAL_SIZES; size++)
        TS_TRY(time_size(r, ts_trial_bytes[size], &speed->us[size], err));
    fit_model(speed);
    return TS_OK;
}

static ts_status time_rings(ts_fabric *fabric, ts_transport transport, ts_route_trial *trial, ts_error *err)
{
    ts_rings rings;
    TS_TRY(ts_form_rings(fabric, &rings, err));
    trial->nodes = rings.nodes;
    trial->node_ranks = rings.node_ranks;
    const bool has_neighbours = rings.node_ranks > 1 || fabric->loopback;
    /* Between nodes, `peer` stands for another transport, which has a trial of its own. */
    const bool crosses_nodes = rings.nodes > 1 && transport != TS_TRANSPORT_PEER;
    if (!has_neighbours && !crosses_nodes) {
        trial->verdict = TS_ROUTE_UNUSED;
        return ts_fail(err, TS_FAILED, NULL, "no two ranks share a node");
    }
    relay r = {.exchange = {.fabric = fabric, .stream = TS_MAIN_STREAM},
               .words = malloc((size_t)ts_trial_bytes[TS_TRIAL_SIZES - 1])};
    if (!r.words)
        ts_out_of_memory(err, "the trial's messages");
    if (ts_agree(fabric->comm, err) == TS_OK && r.words) {
        if (has_neighbours)
            time_ring(&r, &rings.within_node, &trial->speed[TS_WITHIN_NODE], err);
        if (crosses_nodes && err->status == TS_OK)
            time_ring(&r, &rings.between_nodes, &trial->speed[TS_BETWEEN_NODES], err);
    }
    ts_exchange_release(&r.exchange);
    free(r.words);
    return err->status;
}

static void try_on_device(const ts_comm *comm, ts_processor *processor, const ts_settings *settings,
                          const ts_listener *listener, ts_route_trial *trial)
{
    ts_fabric fabric = {.comm = comm, .processor = processor, .loopback = comm->size == 1};
    ts_error *err = &trial->problem;
    err->listener = listener;
    if (ts_fabric_open(&fabric, settings, err) == TS_OK) {
        memcpy(trial->name, fabric.name, sizeof trial->name - 1);
        trial->verdict = TS_ROUTE_BROKEN;
        if (time_rings(&fabric, settings->transport, trial, err) == TS_OK)
            trial->verdict = TS_ROUTE_WORKS;
        else
            memset(trial->speed, 0, sizeof trial->speed);
    }
    ts_fabric_close(&fabric);
    err->listener = NULL;
}

/* A device keeps its failure and its arrays until it is closed, so each trial opens its own. */
void ts_try_route(const ts_comm *comm, bool on_gpu, const ts_settings *settings, const ts_listener *listener,
                  ts_route_trial *trial)
{
    ts_processor processor = {0};
    *trial = (ts_route_trial){.verdict = TS_ROUTE_UNAVAILABLE};
    if (ts_open_trial_device(comm, on_gpu, &processor, &trial->problem) == TS_OK)
        try_on_device(comm, &processor, settings, listener, trial);
    ts_processor_close(&processor);
}
