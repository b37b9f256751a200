// One user's whole step: a function of their state, an input, the baked scene and the objects.
//
// It does no I/O, reads no clock, allocates nothing and calls no library, and gives the same bits
// on every target, so a client can run it to predict what the server will say.
#pragma once

#include "collision/hand/hand.h"
#include "collision/walk/rig.h"

// Plain data: it can be copied, saved and restored.
typedef struct {
    user_id id;
    uint32_t seq;
    bool ghost;
    rig rig;
    hand hands[HAND_SIDES];
} user_state;

// Speeds up steps in one scene and never changes their results. All zero is empty.
typedef struct {
    rig_cache rig;
    proxy_cache hands[HAND_SIDES];
} user_cache;

// What a step works on. It moves the objects that the user holds or has on a palm, marks who holds
// them, and appends to `events`, which has space for everything that one call can cause.
typedef struct {
    user_state *state;
    user_cache *cache;
    collision_world collision;
    event_list *events;
    user_collider *own; // The user's entry in all.users, which a step keeps up. May be NULL.
} user_context;

static inline float user_input_dt(const user_input *input) {
    return clamp_f(input->dt, INPUT_MIN_DT, INPUT_MAX_DT);
}

// Bit s: hand_side s holds the object.
static inline uint32_t user_hands_on(const user_state *user, object_slot slot) {
    return (user->hands[HAND_LEFT].holding == slot) | (user->hands[HAND_RIGHT].holding == slot)
                                                          << 1;
}

// Puts the user at a spawn point; users take the scene's spawns in turn, by id.
void user_start(user_context user, user_id id, bool ghost);

void user_step(user_context user, const user_input *input);

// The user's hands have been untracked for `seconds` more, with no input to say so.
void user_lose_hands(user_context user, float seconds);

// Takes any object that a hand is closed on and that its last holder has just let go.
void user_claim(user_context user);

// Lets go of everything, or of one object.
void user_release(user_context user, event_reason reason);
void user_drop(user_context user, object_slot slot, event_reason reason);

// Puts a user who holds nothing somewhere else. The next input anchors the rig there.
void user_place(user_context user, spawn_point spawn);

// Brings their entry among the colliders up to date.
void user_update_collider(user_context user);

// What the user stands on may have gone.
void user_find_ground(user_context user);

void user_show(const user_state *state, const collision_world *collision, avatar_view *view);
void user_show_exact(const user_state *state, exact_view *view);
rig_view user_show_rig(const user_state *state);

// It leaves the other holders to the caller.
object_view object_show(const collision_world *collision, object_slot slot);
