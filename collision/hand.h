// One of a user's hands: its tracking, its proxy, and the object that it holds.
#pragma once

#include "collision/grasp.h"
#include "collision/tracker.h"
#include "collision/view.h"

typedef struct {
    bool tracked; // In the last input.
    bool placed;  // The proxy is somewhere: the hand is tracked, or stays closed through a gap.
    tracker device;
    pose target_palm; // Where the tracked palm last was, in scene space.
    proxy proxy;
    grasp grasp;
    uint32_t holding; // An object, or 0.
    uint32_t waiting; // An object that it is closed on while another user holds it, or 0.
    bool carrying; // The object follows this hand; the other one, if on it too, follows the object.
    pose in_palm;  // The held object, in the palm's frame.
    pose slack;    // The palm in the tracked palm's frame when it took hold; wears off with motion.
    float lost_seconds, stuck_seconds;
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
    surroundings all;
    uint32_t user;
    hand *hands;         // Both.
    proxy_cache *caches; // One for each.
    pose rig_frame;
    vec3 head;     // Resolved.
    vec3 shoulder; // The top of the body's axis, where there is always room.
    event_list *events;
} hand_context;

// One input. After the rig has `jumped`, the hand starts again from the head.
void hand_step(const hand_context *context, hand_side side, const hand_input *input, bool jumped,
               float dt);

// Time passes with no input.
void hand_lose(const hand_context *context, hand_side side, float seconds);

// Takes the object that the hand waits for, if it has come free.
void hand_claim(const hand_context *context, hand_side side);

// Lets go of whatever the hand holds.
void hand_release(const hand_context *context, hand_side side, event_reason reason);

// A carried object running into another.
typedef struct {
    uint32_t object, tool; // No blow was struck when `object` is 0.
    vec3 velocity;         // Of the tool, into the object.
} blow;

// The blow that the hand's object struck in its last step.
blow hand_blow(const hand *holder, quat rig_rotation);

// With `ghost`, the joints are the tracked ones.
void hand_show(const hand *shown, hand_side side, bool ghost, hand_view *view);
