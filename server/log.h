// Lines on standard error, from any thread.
//
// Control characters and broken UTF-8 are written as \xNN, so a user's text can neither forge a
// line nor drive a terminal.
#pragma once

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Between these two, lines get the time and are written by a thread of their own, so that a slow
// disk or a full pipe delays no tick. What does not fit in its queue is counted and dropped.
// Call both while no other thread logs.
void log_start(void);
void log_stop(void);
