#include "run/cli/printing.h"

#include <stdio.h>

void ts_print_json(const ts_comm *comm, json_t *report)
{
    if (comm->rank == 0) {
        json_dumpf(report, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    json_decref(report);
}

void ts_print_report(const ts_job *job, bool as_json, json_t *report,
                     void (*print_text)(const ts_job *, const json_t *))
{
    if (as_json) {
        ts_print_json(job->comm, report);
        return;
    }
    if (job->comm->rank == 0)
        print_text(job, report);
    json_decref(report);
}
