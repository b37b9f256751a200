#include "clients/load/bot/stats.h"

#include <stdarg.h>
#include <stdio.h>

const char *tally_cause_name(tally_cause cause) {
#define NAME(constant, name) name,
    static const char *const NAMES[] = {TALLY_CAUSES(NAME)};
#undef NAME
    return NAMES[cause];
}

void tally_fail(tally *counts, tally_cause cause, const char *format, ...) {
    counts->errors++;
    if (counts->causes[cause]++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(counts->first[cause], sizeof counts->first[cause], format, arguments);
    va_end(arguments);
    // This goes to a terminal, which must not take it for commands.
    for (char *letter = counts->first[cause]; *letter; letter++) {
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    }
}

void histogram_add(histogram *spread, uint64_t value) {
    if (value < HISTOGRAM_BINS)
        spread->bins[value]++;
    if (value > spread->max)
        spread->max = value;
    spread->count++;
}

uint64_t histogram_quantile(const histogram *spread, double share) {
    uint64_t below = 0;
    for (uint64_t value = 0; value < HISTOGRAM_BINS; value++) {
        below += spread->bins[value];
        if ((double)below >= share * (double)spread->count)
            return value;
    }
    return spread->max;
}
