#include "clients/load/bot/stats.h"

#include <stdarg.h>
#include <stdio.h>

#define NAME(constant, name) name,
const char *const stats_cause_names[] = {ERROR_CAUSES(NAME)};

void stats_fail(load_stats *stats, error_cause cause, const char *format, ...) {
    stats->errors++;
    if (stats->causes[cause]++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stats->first[cause], sizeof stats->first[cause], format, arguments);
    va_end(arguments);
    // This goes to a terminal, which must not take it for commands.
    for (char *letter = stats->first[cause]; *letter; letter++) {
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    }
}

void histogram_add(histogram *histogram, uint64_t value) {
    if (value < HISTOGRAM_BINS)
        histogram->bins[value]++;
    if (value > histogram->max)
        histogram->max = value;
    histogram->count++;
}

uint64_t histogram_quantile(const histogram *histogram, double share) {
    uint64_t below = 0;
    for (uint64_t value = 0; value < HISTOGRAM_BINS; value++) {
        below += histogram->bins[value];
        if ((double)below >= share * (double)histogram->count)
            return value;
    }
    return histogram->max;
}
