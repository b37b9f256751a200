// One run, on the calling thread: all clients join, warm up, play for the measured time, wait for
// their last inputs to be answered, and leave. Every stage has a deadline, so a run ends whatever
// the server does.
#pragma once

#include "clients/load/report.h"

typedef enum {
    RUN_FINISHED,
    RUN_INTERRUPTED, // By SIGINT or SIGTERM; the figures cover the time until then.
    RUN_NOT_STARTED, // The cause was printed, and there are no figures.
} run_outcome;

run_outcome run_load(const load_options *options, load_stats *stats, report_figures *figures);
