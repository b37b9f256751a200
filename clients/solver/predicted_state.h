// One version of the user and the objects, which inputs move on as they would on the server.
#pragma once

#include "base/list.h"
#include "collision/machine/drive.h"

typedef struct {
    user_state user;
    collision_world collision;
    uint32_t tick;            // The low bits of the room's, that its machines have run to.
    bool missed;              // Its last step needed a missing part (parts.h)...
    bool unsure;              // ...or any has, since the server last restated it.
    list objects, broadphase; // What `collision` points to.
} predicted_state;

// An object that is faster than this has moved on before a hand is where it was last seen, so hands
// are not stopped by it.
#define FLYING_SPEED 0.5F

// Makes space for the objects that `shared` counts, which may be more than before, and takes its
// scene and joints. All zero is a state with none. Returns false when out of memory.
bool predicted_state_fit(predicted_state *state, collision_world shared);
void predicted_state_close(predicted_state *state);

// Both were fitted to the same objects.
void predicted_state_copy(predicted_state *to, const predicted_state *from);

// Whether any machine is moving, or about to.
bool predicted_state_is_running(const predicted_state *state);

// Runs the machines on to a moment, unless they are past it. One with a fraction is only to be
// shown. Here and below, collision.users[0] is the user's own.
void predicted_state_run(predicted_state *state, user_cache *cache, machine_time until);

void predicted_state_step(predicted_state *state, user_cache *cache, const user_input *input,
                          event_list *events);
