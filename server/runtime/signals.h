// The signals that the server acts on, as a descriptor to wait for. Only SIGKILL and the signals of
// a crash end it in any other way.
#pragma once

#include <stdbool.h>

typedef enum {
    SIGNAL_NONE,
    SIGNAL_RELOAD, // SIGHUP
    SIGNAL_DRAIN,  // SIGTERM
    SIGNAL_STOP,   // SIGINT, SIGQUIT, SIGXCPU, or a SIGHUP because the terminal has gone.
} signal_wish;

// Comes first of all. From then on a reload waits, and a stop exits at once with status 0.
void signals_prepare(void);

// Comes before there is anything to save, and before any thread, since threads inherit the mask.
// From then on a stop waits too. Returns a descriptor that is readable while a signal waits, or -1.
int signals_open(void);

// Does not wait.
signal_wish signals_take(int descriptor);

// Whether a signal to stop or to drain is waiting to be taken.
bool signals_want_stop(void);
