// The course of a run: all clients join, warm up, play for the measured time, wait for their last
// inputs to be answered, and leave. Every stage has a deadline, so a run ends whatever the server
// does.
#pragma once

#include "clients/load/client.h"
#include "clients/load/report.h"

typedef enum {
    RUN_JOINING,
    RUN_WARMING,
    RUN_MEASURING,
    RUN_DRAINING,
    RUN_LEAVING,
    RUN_OVER
} run_stage;

typedef struct {
    client_commons *commons;
    client *clients; // As many as the options ask for.
    unsigned born;   // How many of them have begun to connect.
    run_stage stage;
    double stage_began, cpu_began;

    report_console console;
    double progress_time;
    uint64_t progress_states;
    report_figures figures; // Complete once the run is over.
} load_run;

// Returns false when out of memory. `commons` must outlive the run.
bool run_start(load_run *run, client_commons *commons);

// Does whatever is due. Call it every few milliseconds until the stage is RUN_OVER.
void run_poll(load_run *run);

// Ends the run early, with the figures so far.
void run_interrupt(load_run *run);

// Only after the lws context has been destroyed.
void run_free(load_run *run);
