#include "run/cli/doctor_report.h"

#include "run/cli/doctor_format.h"
#include "run/session/history.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_PLACE_LINES = 32, TEXT_BYTES = 2048 };

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static json_t *problem_of(const ts_error *problem)
{
    return problem->status == TS_OK ? json_null() : ts_json_text(problem->message);
}

ts_doctor_report ts_begin_report(const ts_comm *comm, bool on_gpu, bool as_json)
{
    FILE *stream = as_json ? stderr : stdout;
    return (ts_doctor_report){comm->rank == 0 ? stream : NULL,
                              json_pack("{si ss ss si si si sn s[] sn s{} s[] s[]}", TS_DOCTOR_FORMAT_KEY,
                                        TS_DOCTOR_FORMAT, "version", TS_VERSION, "device", on_gpu ? "gpu" : "cpu",
                                        "ranks", comm->size, "nodes", 1, "ranks_a_node", comm->size, "gpu_bytes",
                                        "placement", "folder", "transports", "runs", "advice")};
}

void ts_report_line(ts_doctor_report *report, const char *format, ...)
{
    if (!report->text)
        return;
    char line[TEXT_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    fprintf(report->text, "%s\n", line);
    fflush(report->text);
}

void ts_add_advice(ts_doctor_report *report, const char *format, ...)
{
    char advice[TEXT_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(advice, sizeof advice, format, values);
    va_end(values);
    json_array_append_new(json_object_get(report->json, "advice"), ts_json_text(advice));
}

static size_t count_different(const json_t *places, const char *key)
{
    json_t *seen = json_object();
    for (size_t rank = 0; rank < json_array_size(places); rank++)
        json_object_set_new(seen, json_string_value(json_object_get(json_array_get(places, rank), key)), json_null());
    const size_t count = json_object_size(seen);
    json_decref(seen);
    return count;
}

void ts_report_placement(ts_doctor_report *report, const ts_comm *comm, const ts_device_survey *survey)
{
    json_t *places = json_object_get(report->json, "placement");
    for (const ts_place_of_rank *place = survey->places; place && place < survey->places + comm->size; place++)
        json_array_append_new(places, json_pack("{so so si}", "host", ts_json_text(place->host), "hardware",
                                                ts_json_text(place->device), "cores", place->cores));
    json_object_set_new(report->json, "gpu_bytes", json_integer(llround(survey->gpu_bytes)));

    const int hosts = (int)count_different(places, "host"), gpus = (int)count_different(places, "hardware");
    char devices[64] = "CPUs";
    if (survey->gpu_bytes > 0)
        snprintf(devices, sizeof devices, "%d GPU%s of %.1f GB", gpus, plural(gpus), 1e-9 * survey->gpu_bytes);
    ts_report_line(report, "placement  %d rank%s of %d thread%s on %d host%s, with %s", comm->size, plural(comm->size),
                   survey->threads, plural(survey->threads), hosts, plural(hosts), devices);
    for (int rank = 0; survey->places && rank < comm->size && rank < MOST_PLACE_LINES; rank++) {
        const ts_place_of_rank *place = &survey->places[rank];
        ts_report_line(report, "  rank %-3d %s, %s, %d core%s", rank, place->host, place->device, place->cores,
                       plural(place->cores));
    }
    if (comm->size > MOST_PLACE_LINES)
        ts_report_line(report, "           --json lists all the ranks");
    if (survey->gpu_bytes > 0 && survey->places && gpus < comm->size)
        ts_add_advice(report, "ranks share a GPU, so the times are not those of a run with one rank for each GPU");
}

void ts_report_folder(ts_doctor_report *report, const char *out, const ts_folder_trial *trial)
{
    static const char *const TESTS[TS_FOLDER_TESTS] = {
        [TS_FOLDER_CREATE] = "create", [TS_FOLDER_SHARED] = "shared",       [TS_FOLDER_WRITE] = "write",
        [TS_FOLDER_RENAME] = "rename", [TS_FOLDER_READ_BACK] = "read back", [TS_FOLDER_LOCK] = "lock",
        [TS_FOLDER_SPACE] = "space",   [TS_FOLDER_CLEAN_UP] = "clean up"};
    const char *failed = trial->failed < TS_FOLDER_TESTS ? TESTS[trial->failed] : NULL;
    json_object_set_new(report->json, "folder",
                        json_pack("{so sb ss? so so}", "path", ts_json_text(out), "passed", !failed, "failed_test",
                                  failed, "problem", problem_of(&trial->problem), "free_bytes",
                                  trial->free_bytes < 0 ? json_null() : json_real(trial->free_bytes)));
    if (failed)
        ts_report_line(report, "  FAILED   %s: %s", failed, trial->problem.message);
    else
        ts_report_line(report, "  passed   every rank sees it and writes its own ranges; renaming and locking work");
    if (trial->free_bytes >= 0)
        ts_report_line(report, "  free     %.1f GB", 1e-9 * trial->free_bytes);
}

void ts_report_route_titles(ts_doctor_report *report)
{
    ts_report_line(report, "\n%-22s %24s %24s", "transport", ts_distance_titles[TS_WITHIN_NODE],
                   ts_distance_titles[TS_BETWEEN_NODES]);
}

static json_t *describe_speed(const ts_route_speed *speed)
{
    if (speed->bytes_per_us == 0)
        return json_null();
    json_t *sizes = json_array();
    for (int size = 0; size < TS_TRIAL_SIZES; size++)
        json_array_append_new(sizes, json_pack("{si sf}", "bytes", ts_trial_bytes[size], "us", speed->us[size]));
    return json_pack("{sf sf so}", "latency_us", speed->latency_us, "bandwidth_GB_per_s", 1e-3 * speed->bytes_per_us,
                     "by_size", sizes);
}

void ts_report_route(ts_doctor_report *report, ts_transport transport, const ts_route_trial *trial)
{
    const char *name = ts_transport_words[transport], *verdict = ts_verdict_words[trial->verdict];
    json_t *row = json_pack("{ss ss? so}", "status", verdict, "routes", *trial->name ? trial->name : NULL, "problem",
                            problem_of(&trial->problem));
    char columns[TS_DISTANCES][64] = {"-", "-"};
    for (int distance = 0; distance < TS_DISTANCES; distance++) {
        const ts_route_speed *speed = &trial->speed[distance];
        json_object_set_new(row, ts_distance_keys[distance], describe_speed(speed));
        if (speed->bytes_per_us > 0)
            snprintf(columns[distance], sizeof *columns, "%.1f us %7.2f GB/s", speed->latency_us,
                     1e-3 * speed->bytes_per_us);
    }
    json_object_set_new(json_object_get(report->json, "transports"), name, row);
    if (trial->nodes > 0) {
        json_object_set_new(report->json, "nodes", json_integer(trial->nodes));
        json_object_set_new(report->json, "ranks_a_node", json_integer(trial->node_ranks));
    }
    const bool is_mixed = strcmp(name, trial->name) != 0;
    if (trial->verdict == TS_ROUTE_WORKS)
        ts_report_line(report, "  %-8s %-11s %24s %24s%s%s", name, verdict, columns[TS_WITHIN_NODE],
                       columns[TS_BETWEEN_NODES], is_mixed ? "   takes " : "", is_mixed ? trial->name : "");
    else
        ts_report_line(report, "  %-8s %s: %s", name, verdict, trial->problem.message);
}

static json_t *describe_differences(const ts_run_trial *trial)
{
    static const char *const KEYS[TS_DIFFERENCES] = {"energies", "forces", "positions"};
    json_t *differences = json_object();
    for (int d = 0; d < TS_DIFFERENCES; d++)
        json_object_set_new(
            differences, KEYS[d],
            json_pack("{so? sf}", "found", json_real(trial->difference[d]), "limit", ts_difference_limits[d]));
    return differences;
}

void ts_report_run(ts_doctor_report *report, const char *system, const ts_run_trial *trial)
{
    const int *domains = trial->domains;
    const bool has_passed = trial->problem.status == TS_OK;
    json_array_append_new(json_object_get(report->json, "runs"),
                          json_pack("{so sb so sI sI s[iii] sb ss so}", "run_file",
                                    system ? ts_json_text(system) : json_null(), "passed", has_passed, "problem",
                                    problem_of(&trial->problem), "atoms", (json_int_t)trial->atoms, "steps",
                                    (json_int_t)trial->steps, "domains", domains[0], domains[1], domains[2], "pme",
                                    trial->has_pme, "routes", trial->transport, "differences",
                                    trial->is_compared ? describe_differences(trial) : json_null()));
    if (domains[0])
        ts_report_line(report, "  plan     %" PRId64 " atoms%s, %" PRId64 " step%s, domains %d x %d x %d, transport %s",
                       trial->atoms, trial->has_pme ? " under PME" : "", trial->steps, plural(trial->steps), domains[0],
                       domains[1], domains[2], trial->transport);
    if (!has_passed)
        ts_report_line(report, "  FAILED   %s", trial->problem.message);
    else if (!trial->is_compared)
        ts_report_line(report, "  passed   it runs, and is too large to compare with one rank");
    else
        ts_report_line(report,
                       "  passed   it differs from one rank by %.1e in energies, %.1e in forces, %.1e in positions",
                       trial->difference[TS_ENERGY_DIFFERENCE], trial->difference[TS_FORCE_DIFFERENCE],
                       trial->difference[TS_POSITION_DIFFERENCE]);
}

void ts_end_report(ts_doctor_report *report, bool is_healthy)
{
    const json_t *advice = json_object_get(report->json, "advice");
    if (json_array_size(advice) > 0)
        ts_report_line(report, "\nadvice");
    for (size_t a = 0; a < json_array_size(advice); a++)
        ts_report_line(report, "  - %s", json_string_value(json_array_get(advice, a)));
    if (is_healthy)
        ts_report_line(report, "\nNothing was found that would make a run fail or go wrong.");
    json_object_set_new(report->json, "healthy", json_boolean(is_healthy));
    if (report->text == stderr) {
        json_dumpf(report->json, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    json_decref(report->json);
    report->json = NULL;
}
