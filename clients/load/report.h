// The result that holdfast-load prints on standard output.
#pragma once

#include "clients/load/bot/stats.h"
#include "clients/load/options.h"

// The figures of the measured time. Rates are for each client; "slowest" is the least of any.
typedef struct {
    unsigned joined, checked;
    double seconds;
    uint32_t tick_rate, send_rate;
    double inputs_per_s, states_per_s, bytes_per_s;
    double slowest_states_per_s;
    double slowest_states_per_tick_s; // By the server's ticks, not by the clock.
    double cpu_share;                 // Of one core, used by this program.
} report_figures;

// As text or as JSON, whichever the options ask for. Returns false if it could not be written.
bool report_print(const load_options *options, const report_figures *figures,
                  const load_stats *stats);
