// One run, on the calling thread: all clients join, warm up, play for the measured time, wait for
// their last inputs to be answered, and leave. Every stage has a deadline, so a run ends whatever
// the server does.
#pragma once

#include "clients/load/report.h"

typedef enum {
    SWARM_FINISHED,
    SWARM_INTERRUPTED, // By SIGINT or SIGTERM; the figures cover the time until then.
    SWARM_NOT_STARTED, // The cause was printed, and there are no figures.
} swarm_outcome;

swarm_outcome swarm_run(const options *chosen, tally *counts, report_figures *figures);
