// Shows the progress of slow work on one line of a terminal, and wipes that line afterwards.
//
// Work that is over within PROGRESS_BAR_PATIENCE shows nothing, and neither does a pipe, a file, or
// the terminal of a job in the background.
#pragma once

#define PROGRESS_BAR_PATIENCE 0.4 // Seconds.

typedef struct {
    int terminal;
    double (*now)(void);
    double due;        // When the next report is worth drawing.
    const char *stage; // As last drawn.
    int drawn;         // How many columns there are to wipe.
} progress_bar;

// Draws what this thread reports to scene/progress.h, until progress_bar_stop. Nothing else should
// write to the terminal in between. `now` gives seconds.
void progress_bar_start(progress_bar *bar, int terminal, double (*now)(void));
void progress_bar_stop(progress_bar *bar);
