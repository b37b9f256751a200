// A world's users, and the struct that world.h keeps opaque.
#pragma once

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
    bool spectator;
} world_user;

typedef struct {
    user_id id;
    world_user *user; // Owned.
} user_entry;

typedef struct world {
    world_objects objects;
    list users;     // In order of id.
    list colliders; // One for each user.
    user_id last_id;
    uint64_t tick;
    double seconds; // Of all its steps.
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

// Emits what one user did, and draws its consequences for the world.
void users_apply_events(world *world, const event_list *events, vec3 eyes);

// Emits events for the zones that a user has entered and left.
void users_find_zones(world *world, const user_entry *entry);
