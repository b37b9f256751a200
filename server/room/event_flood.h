// Tells a flood of events from what people do, so that a full log can drop the flood first.
//
// Each source of events has a token bucket. A source is a token's subject, or else a user. What no
// user caused is a machine's, so that one which never stops uses up no other's allowance; or else
// it is the room's own. Someone who keeps coming back under new identities would get a new
// token bucket each time, so those who have only just joined also share one.
#pragma once

#include "server/runtime/token_bucket.h"
#include "server/storage/event_log.h"

enum { FLOOD_SOURCES = 4096 };

typedef struct {
    uint64_t key;
    token_bucket brief, lasting;
} flood_source;

// For any number of rooms, since a room may leave memory between two visits. Zero is a new one.
typedef struct {
    flood_source sources[FLOOD_SOURCES];
} flood_meter;

// Whom an event is charged to.
typedef struct {
    const char *room;
    const char *subject; // May be NULL or empty.
    user_id user;        // May be 0.
    double joined_at;    // Of the user.
    uint32_t machine;    // With neither of those: its id in the scene, or 0.
} flood_cause;

// Charges one event, and returns whether it is beyond its source's rate.
bool flood_charge(flood_meter *meter, flood_cause cause, double now);
