// The stages of a run.
//
// All clients join, warm up, play for the measured time, wait for their last inputs to be answered,
// and leave. Every stage has a deadline, so a run ends whatever the server does.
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
    client_shared shared;
    unsigned started; // How many of them have begun to connect.
    run_stage stage;
    double stage_began, cpu_began;

    report_figures figures; // Complete once the run is over.

    double progress_time;
    uint64_t progress_states;
    bool progress_showing; // On a terminal, where one line is rewritten.
    bool told[CAUSE_COUNT];
    bool interrupted;
} load_run;

// Set `shared` and zero the rest first.
void run_begin(load_run *run);

// Does whatever is due. Call it every few milliseconds until the stage is RUN_OVER.
void run_poll(load_run *run);

// Ends the run early, with the figures so far.
void run_interrupt(load_run *run);
