// What a room thread does when the server has no processor time to spare: it sends states less
// often and admits nobody new, until there is time again.
#pragma once

enum { OVERLOAD_MOST_SHED = 3 };

// All zero is a server at ease.
typedef struct {
    unsigned shed; // One send in every `shed + 1` is made.
    double since;  // When the load came to be as it is, or `shed` last changed.
    int trend;     // 1 for high, -1 for low.
} overload;

// `busy` is the share of the time since the last call that the scarcest processor was in use.
void overload_note(overload *overload, double busy, double now);
