// A node's right to run one room, as that room's thread sees it.
//
// The Redis thread makes it, keeps it up to date, and frees it after the room's thread has let it
// go.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lease {
    uint64_t fence;       // Higher than that of any earlier lease.
    _Atomic double until; // On clock_now's scale, and a little before Redis's end of it.
    atomic_bool wanted;   // Another node has asked for the room.
    atomic_bool lost;     // Another node has had it, so what is here is out of date.
} lease;

// Outside a cluster there is no lease, and NULL always holds.
static inline bool lease_holds(const lease *held, double now) {
    return !held || (now < held->until && !held->lost);
}
