// One of a user's hands: its tracking, its proxy, and the object that it holds.
#pragma once

#include "collision/hand/glitch.h"
#include "collision/hand/grasp/grasp.h"
#include "collision/hand/tracking/tracker.h"
#include "collision/object/path_history.h"
#include "collision/view.h"

// A hand, or what it moves, being stopped by a loose object.
typedef struct {
    object_slot object; // No blow was struck when this is 0.
    object_slot tool;   // What the hand held or pushed, or 0 for its bare fingers.
    vec3 point, normal; // On the object; the normal points out of it.
    float depth;        // How much further into it the hand wanted to go.
    float speed;        // At which the tracked hand was going that way.
} blow;

// How a hand has been kept from where it is tracked (snag.h). It is made of 32-bit numbers alone.
typedef struct {
    float seconds;  // For which it has been far behind.
    float searched; // Seconds spent in vain on finding a way back for what it carries...
    float stranded; // ...and with that out of the user's reach as well.
    float wait;     // Until the next try.
    uint32_t tries;
    pose steering; // Of a carrier's palm, from its own wish to that of both hands.
    glitch tracking;
    breadcrumbs object_way, head_way; // Since the object was taken.
} snag;

typedef struct {
    bool tracked; // In the last input.
    bool placed;  // The proxy is somewhere: the hand is tracked, or stays closed through a gap.
    tracker device;
    pose target_palm; // Where the tracked palm last was, in scene space.
    proxy proxy;
    grasp grasp;
    object_slot holding; // An object, or 0.
    object_slot waiting; // An object that it is closed on while that is locked or another's, or 0.
    bool carrying;       // It leads the hold; the other hand, if on the object too, rides along.
    bool guiding;        // Its tracked pose has a say in where the object goes.
    pose in_palm;        // The held object, in the palm's frame.
    vec3 grip;           // The middle of the hold, in the object's frame.
    pose slack; // The palm in the tracked palm's frame when it took hold; wears off with motion.
    float lead; // How far it is ahead of a joint that it holds, in the joint's units.
    object_slot spared; // A joint that it has let go of, and does not push while it opens...
    vec3 spared_at;     // ...with its tracked palm about here.
    float lost_seconds;
    snag snag;

    // Of the last step.
    object_slot moved; // An object that it carried, turned or pushed, or 0.
    blow struck;
} hand;

enum { STEP_MAX_EVENTS = 12 };

typedef struct {
    step_event items[STEP_MAX_EVENTS];
    int count;
} event_list;

static inline void event_add(event_list *events, step_event event) {
    if (events->count < STEP_MAX_EVENTS)
        events->items[events->count++] = event;
}

// What both hands of a user work in.
typedef struct {
    collision_world all;
    user_id user;
    hand *hands;         // Both.
    proxy_cache *caches; // One for each.
    pose rig_frame;
    vec3 head;     // Resolved.
    vec3 shoulder; // The top of the body's axis, where there is always room.
    event_list *events;
} hand_context;

// What the rig did in this step, besides walking.
typedef enum {
    RIG_STEADY,
    RIG_TURNED, // A snap turn: a hand that cannot follow starts again from the head at once.
    RIG_JUMPED, // Every hand does.
} rig_change;

// One input, for both hands.
void hands_step(const hand_context *context, const hand_input inputs[HAND_SIDES], rig_change change,
                float dt);

// Time passes with no input.
void hand_lose(const hand_context *context, hand_side side, float seconds);

// With `ghost`, the joints are the tracked ones. It leaves `holding` to the caller.
void hand_show(const hand *shown, hand_side side, bool ghost, hand_view *view);
void hand_show_exact(const hand *shown, bool ghost, exact_hand *view);
