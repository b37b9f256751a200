// A world's users, and the struct that world.h keeps opaque.
#pragma once

#include "collision/geometry/grid.h"
#include "world/input_queue.h"
#include "world/objects.h"

typedef struct {
    bool predicts, owed;
    double wait;
    uint64_t tick;
} restatement_schedule;

// One of a user's latest `refused` events.
typedef struct {
    step_event event;
    double quiet_until;
} refusal;

enum { RECENT_REFUSALS = 8 };

typedef struct {
    user_state state;
    user_cache cache;
    input_queue inputs;
    double silent_seconds;
    double patient_until; // In the world's seconds. Till then their grasp takes over from no one.
    bool in_transit;      // Their holds came from another world, and no input has followed yet.
    restatement_schedule restatement;
    refusal refusals[RECENT_REFUSALS];
    zone_marks zones;
    input_timing timing;            // Without its ages, which are of...
    uint32_t applied[TIMED_INPUTS]; // ...the ticks of the last inputs, the newest first.
    float lead;                     // The most that those have lately had.
    bool spectator;
} world_user;

typedef struct {
    user_id id;
    world_user *user; // Owned.
} user_entry;

typedef struct world {
    world_objects objects;
    list users;                    // In order of id.
    list colliders, machine_users; // One of each for each user.
    user_id last_id;
    size_t first_turn; // The index of the user whose inputs the next step begins with.
    uint64_t tick;
    double seconds; // Of all its steps.
    float tick_seconds;
    float left_seconds; // Of each user's inputs, that a step leaves to the next.
    bool has_conditions;
    bool machines_ran, was_stirring; // In the last step; the second is of loose objects.
    bool may_share;                  // Several users may have hands on one object.
    grid_cache machine_cache;
    uint64_t links_kept, links_tested;
    size_t reported; // So many of the events belong to the last step; the rest, to the next.
} world;

static inline user_entry *users_at(const world *world, size_t index) {
    return (user_entry *)world->users.items + index;
}

// NULL if there is no such user.
user_entry *users_find(const world *world, user_id id);

// Empties `events`.
user_context users_context(world *world, const user_entry *entry, event_list *events);

// A hand has taken the object, or let go of it. If its holder has left it to others, one of them
// takes their place.
void users_note_hold(world *world, object_slot slot);

// Emits what one user did, and draws its consequences for the world.
void users_apply_events(world *world, const event_list *events, vec3 eyes);

// Those who stand on a part of this object, or with `if_loose` on one that is no longer anchored,
// find their ground again.
void users_find_ground(world *world, object_slot slot, bool if_loose);

// Emits events for the zones that a user has entered and left.
void users_find_zones(world *world, const user_entry *entry);
