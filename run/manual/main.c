#include "run/manual/manual.h"

#include "io/settings/key_table.h"
#include "run/modules/list.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static ts_settings settings;
    ts_open_settings(&settings, ts_modules, &(ts_error){0});
    const char *part = argc == 2 ? argv[1] : "";
    if (strcmp(part, "man") == 0) {
        ts_print_man_page();
    } else if (strcmp(part, "completion") == 0) {
        ts_print_completion(&settings);
    } else if (strcmp(part, "keys") == 0) {
        ts_print_run_file_page(&settings);
    } else {
        fputs("Usage: write_manual man|completion|keys\n", stderr);
        return 2;
    }
    return fflush(stdout) != 0 || ferror(stdout);
}
