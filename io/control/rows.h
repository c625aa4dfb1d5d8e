/* The rows of a format's table of options. */
#ifndef TS_IO_CONTROL_ROWS_H
#define TS_IO_CONTROL_ROWS_H

#include "io/control/control.h"

/* clang-format off */
#define BUILT(option, by_default) {option, .treatment = TS_BUILT, .fallback = (by_default)}
#define LISTED(option) {option, .treatment = TS_BUILT, .repeats = true}
#define PASSED(option) {option, .treatment = TS_PASSED_OVER}
#define DETAILS(start, all_endings) {start "*", .treatment = TS_PASSED_OVER, .endings = (all_endings)}
#define RENAMED(option, other) {option, .treatment = TS_RENAMED, .remark = (other)}
#define STOOD_IN(option, harmless, by) {option, .treatment = TS_STOOD_IN, .fallback = (harmless), .remark = (by)}
#define REFUSED(option, harmless, remedy) {option, .treatment = TS_REFUSED, .fallback = (harmless), .remark = (remedy)}
/* clang-format on */

/* The harmless values of a switch. */
#define OFF "off no false 0"

#endif
