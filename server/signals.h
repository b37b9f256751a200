// The signals that the server acts on, as a descriptor to wait for.
#pragma once

#include <stdbool.h>

typedef struct {
    int descriptor; // Readable while a signal waits.
    bool had_terminal;
} signals;

typedef enum {
    SIGNAL_NONE,
    SIGNAL_RELOAD, // SIGHUP
    SIGNAL_DRAIN,  // SIGTERM
    SIGNAL_STOP,   // SIGINT, or a SIGHUP because the terminal has gone.
} signal_wish;

// Threads inherit the mask, so this comes before any of them.
bool signals_open(signals *watch);
void signals_close(signals *watch);

// Does not wait.
signal_wish signals_take(signals *watch);
