// Whether a client's socket must be read as soon as something comes, or can wait for a round
// (runtime/tick_clock.h). Nothing says what a socket holds without reading it, so this goes by what
// the client has been sending. All zero is a client that has sent nothing.
#pragma once

#include <stdbool.h>

typedef struct {
    double streams_until, urgent_until;
    double pinged_at, ping_interval;
} urgency;

// An input or an `ack`, which is of no use before the next tick.
void urgency_note_input(urgency *urgency, double now);

// A `ping`, which may have waited in the socket from `since`. Clients time its answer, and send it
// at intervals, so the socket is read at once around the time of the next.
void urgency_note_ping(urgency *urgency, double since, double now);

// Any other message. More are likely to follow, so the socket is read at once for a while.
void urgency_note_other(urgency *urgency, double now);

// A command may come at any time, and someone waits for its result. Instructors are few.
void urgency_note_instructor(urgency *urgency);

bool urgency_is_streaming(const urgency *urgency, double now);

// Whether nothing but inputs is expected from `now` to `until`.
bool urgency_can_wait(const urgency *urgency, double now, double until);
