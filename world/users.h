// The inside of a world, which the files that make it up share.
#pragma once

#include "world/input_queue.h"
#include "world/objects.h"

typedef struct {
    bool predicts, owed;
    double wait;
    uint64_t tick;
} restating;

// One of a user's latest `refused` events.
typedef struct {
    step_event event;
    double quiet_until;
} refusal;

enum { RECENT_REFUSALS = 8 };

typedef struct {
    user_state state;
    user_cache cache;
    inbox inputs;
    double silent_seconds;
    restating restatement;
    refusal refusals[RECENT_REFUSALS];
    zone_marks zones;
    bool spectator;
} world_user;

typedef struct {
    user_id id;
    world_user *user; // Owned.
} seat;

typedef struct world {
    contents things;
    list seats;     // In order of id.
    list presences; // One for each seat.
    user_id last_id;
    uint64_t tick;
    double seconds; // Of all its steps.
    uint64_t links_kept, links_tested;
    size_t reported; // So many of the events belong to the last step; the rest, to the next.
} world;

static inline seat *seat_at(const world *world, size_t index) {
    return (seat *)world->seats.items + index;
}

// NULL if there is no such user.
seat *seat_of(const world *world, user_id id);

// Empties `events`.
user_context seat_context(world *world, const seat *place, event_list *events);

// Records what one user did, and draws its consequences for the room.
void seat_settle(world *world, const event_list *events, vec3 eyes);

// Records the zones that a user has entered and left.
void seat_find_zones(world *world, const seat *place);
