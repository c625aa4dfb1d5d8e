#include "io/settings/spelling.h"

#include "io/formats/text.h"

#include <string.h>

enum { LONGEST_KNOWN = 63 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

int ts_edit_distance(const char *written, const char *known)
{
    const int n = (int)strnlen(known, LONGEST_KNOWN);
    int row[LONGEST_KNOWN + 1] = {0};
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (; *written; written++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            const int replaced = diagonal + (ts_fold(*written) != ts_fold(known[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[n];
}
