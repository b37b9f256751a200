// What holdfast-load prints: progress and errors on standard error, the result on standard output.
#pragma once

#include "clients/load/bot/stats.h"
#include "clients/load/options.h"

// The figures of the measured time. Rates are for each client; "slowest" is the least of any.
typedef struct {
    unsigned joined;
    double seconds;
    uint32_t tick_rate, send_rate;
    double inputs_per_s, states_per_s, bytes_per_s;
    double slowest_states_per_s;
    double slowest_states_per_tick_s; // By the server's ticks, not by the clock.
    double cpu_share;                 // Of one core, used by this program.
} report_figures;

// Zero but for `terminal` at first.
typedef struct {
    bool terminal;  // One line is rewritten, and not one printed each time.
    bool line_open; // That line is showing.
    bool told[CAUSE_COUNT];
} report_console;

typedef struct {
    const char *doing;
    double elapsed, total;
    unsigned connected, clients;
    double states_per_s; // For each client, over the last second.
} report_status;

void report_progress(report_console *console, const report_status *status, const load_stats *stats);

// Prints the first error of each cause, once.
void report_new_errors(report_console *console, const load_stats *stats);

void report_end_progress(report_console *console);

// Returns false if it could not be written.
bool report_result(const load_options *options, const report_figures *figures,
                   const load_stats *stats);
