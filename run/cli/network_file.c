#include "run/cli/network_file.h"

#include "io/formats/lines.h"
#include "run/cli/doctor_format.h"

#include <stdlib.h>
#include <string.h>

#define WRITE_IT "write it with `tessera doctor --json > FILE` under the cluster's launcher"

typedef struct {
    json_t *transports;
    ts_origin origin;
    int node_ranks;
} network_file;

static ts_status refuse_damaged(const network_file *file, ts_error *err)
{
    return TS_REFUSE(err, &file->origin, "this report of doctor lacks a figure, or has an impossible one; " WRITE_IT);
}

static bool is_amount(double value)
{
    return value > 1e-12 && value < 1e9;
}

static bool says(const json_t *object, const char *key, const char *word)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, word) == 0;
}

static json_t *figures_of(const json_t *row, ts_distance distance)
{
    json_t *figures = json_object_get(row, ts_distance_keys[distance]);
    return json_is_null(figures) ? NULL : figures;
}

static ts_status check_row(const network_file *file, const char *name, ts_error *err)
{
    const json_t *row = json_object_get(file->transports, name);
    if (says(row, "status", ts_verdict_words[TS_ROUTE_WORKS]) || says(row, "status", ts_verdict_words[TS_ROUTE_UNUSED]))
        return TS_OK;
    const char *problem = json_string_value(json_object_get(row, "problem"));
    return TS_REFUSE(err, &file->origin,
                     "doctor did not find transport = %s to work (%s); set another parallel.transport", name,
                     problem ? problem : "it was not tried");
}

static ts_status take_figures(const network_file *file, ts_transport transport, int ranks, ts_cluster *cluster,
                              ts_error *err)
{
    TS_TRY(check_row(file, ts_transport_words[transport], err));
    const json_t *row = json_object_get(file->transports, ts_transport_words[transport]);
    const json_t *fallback = json_object_get(file->transports, ts_transport_words[TS_TRANSPORT_AUTO]);
    cluster->distance = ranks > file->node_ranks ? TS_BETWEEN_NODES : TS_WITHIN_NODE;
    /* Pairs that cannot take the transport, as `peer` between nodes, take that of `auto`. */
    if (!figures_of(row, cluster->distance) &&
        (figures_of(fallback, cluster->distance) || says(row, "status", ts_verdict_words[TS_ROUTE_UNUSED])))
        row = fallback;
    if (!figures_of(row, cluster->distance))
        cluster->distance = cluster->distance == TS_WITHIN_NODE ? TS_BETWEEN_NODES : TS_WITHIN_NODE;

    const char *route = json_string_value(json_object_get(row, "routes"));
    double latency_us, bandwidth_gb_s;
    if (!route ||
        json_unpack(figures_of(row, cluster->distance), "{sF sF}", "latency_us", &latency_us, "bandwidth_GB_per_s",
                    &bandwidth_gb_s) != 0 ||
        !is_amount(latency_us) || !is_amount(bandwidth_gb_s) || strlen(route) >= sizeof cluster->route)
        return refuse_damaged(file, err);
    cluster->network = (ts_network){.latency_us = latency_us, .bytes_per_us = 1e3 * bandwidth_gb_s};
    snprintf(cluster->route, sizeof cluster->route, "%s", route);
    if (ranks > file->node_ranks && cluster->distance == TS_WITHIN_NODE)
        ts_warn(err->listener, &file->origin,
                "doctor ran on one node with %d ranks, so the modelled time is too short if %d ranks take more nodes",
                file->node_ranks, ranks);
    return TS_OK;
}

static ts_status interpret(json_t *report, network_file *file, ts_device_choice device, ts_transport transport,
                           int ranks, ts_cluster *cluster, ts_error *err)
{
    const json_t *format = json_object_get(report, TS_DOCTOR_FORMAT_KEY);
    if (!json_is_integer(format))
        return TS_REFUSE(err, &file->origin, "this is not a report of doctor; " WRITE_IT);
    if (json_integer_value(format) != TS_DOCTOR_FORMAT)
        return TS_REFUSE(err, &file->origin, "this report is from another release of Tessera; " WRITE_IT);
    int measured_ranks;
    cluster->on_gpu = says(report, "device", "gpu");
    if (json_unpack(report, "{si si sF so}", "ranks", &measured_ranks, "ranks_a_node", &file->node_ranks, "gpu_bytes",
                    &cluster->gpu_bytes, "transports", &file->transports) != 0 ||
        !(cluster->on_gpu || says(report, "device", "cpu")) || file->node_ranks < 1 || cluster->gpu_bytes < 0 ||
        cluster->gpu_bytes > 1e15)
        return refuse_damaged(file, err);
    if (device != TS_DEVICE_AUTO && cluster->on_gpu != (device == TS_DEVICE_GPU))
        return TS_REFUSE(err, &file->origin, "doctor measured %s, and the plan is for %s; run it with --device %s",
                         cluster->on_gpu ? "GPUs" : "CPUs", cluster->on_gpu ? "CPUs" : "GPUs",
                         cluster->on_gpu ? "cpu" : "gpu");
    if (measured_ranks < 2)
        return TS_REFUSE(err, &file->origin, "doctor ran on one rank, and so measured no network; " WRITE_IT);
    if (!cluster->on_gpu)
        cluster->gpu_bytes = 0;
    if (cluster->node_ranks)
        file->node_ranks = cluster->node_ranks;
    cluster->node_ranks = file->node_ranks;
    return take_figures(file, transport, ranks, cluster, err);
}

static ts_status read_text(ts_lines *lines, ts_list *text, ts_error *err)
{
    for (char *line; ts_lines_next(lines, &line, err) == TS_OK && line;) {
        TS_TRY(ts_list_append(text, line, strlen(line), 1, err));
        TS_TRY(ts_list_append(text, "\n", 1, 1, err));
    }
    return err->status;
}

static ts_status load(const char *path, json_t **report, ts_error *err)
{
    json_error_t problem;
    ts_lines lines;
    ts_list text = {0};
    if (ts_lines_open(&lines, path, NULL, err) == TS_OK && read_text(&lines, &text, err) == TS_OK &&
        !(*report = json_loadb(text.count ? text.items : "", (size_t)text.count, 0, &problem))) {
        const ts_origin origin = ts_origin_at(path, problem.line > 0 ? problem.line : 0);
        ts_fail(err, TS_BAD_INPUT, &origin, "this is not JSON (%s); " WRITE_IT, problem.text);
    }
    ts_lines_close(&lines);
    free(text.items);
    return err->status;
}

ts_status ts_read_network_file(const ts_comm *comm, const char *path, ts_device_choice device,
                               const ts_settings *settings, int ranks, ts_cluster *cluster, ts_error *err)
{
    network_file file = {.origin = ts_origin_at(path, 0)};
    json_t *report = NULL;
    if (comm->rank == 0 && load(path, &report, err) == TS_OK)
        interpret(report, &file, device, settings->transport, ranks, cluster, err);
    json_decref(report);
    ts_comm_broadcast(comm, cluster, sizeof *cluster);
    return ts_agree(comm, err);
}

json_t *ts_describe_measured_route(const ts_cluster *cluster)
{
    return json_pack("{ss ss}", "routes", cluster->route, "distance", ts_distance_keys[cluster->distance]);
}

void ts_print_measured_route(const ts_cluster *cluster)
{
    printf("--network gave the figures of %s, %s\n", cluster->route, ts_distance_titles[cluster->distance]);
}
