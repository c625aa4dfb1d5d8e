/* What steps measure goes into a log in the device's memory, which the host reads when it has to wait anyway.
 *
 * A row has live->heat, and then for each word of the sums: the first `width`, and TS_SUM_HEAT. Between rows lie the
 * vectors of each new box. */
#ifndef TS_DEVICE_TALLY_LOG_H
#define TS_DEVICE_TALLY_LOG_H

#include "src/device/domain.h"

/* What a step's tally is for, as bits. */
enum { TS_FOR_REPORT = 1, TS_AFTER_BOX_CHANGE = 2, TS_BEFORE_BOX_CHANGE = 4 };
enum { TS_FOR_BOX = TS_AFTER_BOX_CHANGE | TS_BEFORE_BOX_CHANGE, TS_LOGGED_BOX_LENGTH = 9 };

/* Where a word starts in a row. For TS_SUM_WORDS it is the row's length. */
PHYSICS int word_in_row(int width, int word)
{
    return 1 + word * (width + 1);
}

#endif
