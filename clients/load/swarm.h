// Gives a run its event loop, its sockets and its signals, on the calling thread.
#pragma once

#include "clients/load/report.h"

typedef enum {
    SWARM_FINISHED,
    SWARM_INTERRUPTED, // By SIGINT or SIGTERM; the figures cover the time until then.
    SWARM_NOT_STARTED, // The cause was printed, and there are no figures.
} swarm_outcome;

swarm_outcome swarm_run(const options *chosen, tally *counts, report_figures *figures);
