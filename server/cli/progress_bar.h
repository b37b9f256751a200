// Shows the progress of slow work on one line of a terminal, and wipes that line afterwards.
//
// Work that is over within METER_PATIENCE shows nothing, and neither does a pipe, a file, or the
// terminal of a job in the background.
#pragma once

#define METER_PATIENCE 0.4 // Seconds.

typedef struct {
    int terminal;
    double (*now)(void);
    double due;        // When the next report is worth drawing.
    const char *stage; // As last drawn.
    int drawn;         // How many columns there are to wipe.
} meter;

// Draws what this thread reports to scene/progress.h, until meter_stop. Nothing else should write
// to the terminal in between. `now` gives seconds.
void meter_start(meter *line, int terminal, double (*now)(void));
void meter_stop(meter *line);
