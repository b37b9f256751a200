// The state of one of a user's hands: its tracking, its proxy, and the object that it holds.
#pragma once

#include "collision/hand/grasp/grasp.h"
#include "collision/hand/tracking/tracker.h"
#include "collision/object/path_history.h"
#include "collision/object/socket.h"
#include "collision/view.h"

// A hand, or what it moves, being stopped by a loose object.
typedef struct push {
    object_slot object; // Nothing was pushed when this is 0.
    object_slot tool;   // What the hand held or pushed, or 0 for its bare fingers.
    vec3 point, normal; // On the object; the normal points out of it.
    float depth;        // How much further into it the hand wanted to go.
    float speed;        // At which the tracked hand was going that way.
} push;

// How a hand is kept from where it is tracked (recovery.h). It is made of 32-bit numbers alone.
typedef struct {
    float seconds;  // For which it has been far behind.
    float searched; // Seconds spent in vain on finding a way back for what it carries...
    float stranded; // ...and with that out of the user's reach as well.
    float wait;     // Until the next try.
    uint32_t tries;
    pose steering; // Of the leading hand's palm, from its own goal to that of both hands.
    outlier_filter outliers;
    path_history object_path, head_path; // Since the object was taken.
} recovery;

// A held tool on the joint that it turns (tool.h). It is made of 32-bit numbers alone.
typedef struct {
    object_slot joint; // Or 0, and then the rest is zero.
    pose seat;         // The tool in that object's frame...
    pose aligned;      // ...and where it is being drawn to.
    float first_value; // The joint's, when they met.
    float outward;     // 1 if the tool comes off the way that a screw comes out, or else -1.
    float way, play; // Of a ratchet: 1, -1 or not yet known; and how far it turns before it bites.
} engagement;

// A hand's hold on something climbable (handhold.h). It is made of 32-bit numbers alone.
typedef struct {
    uint32_t held;      // Otherwise the rest is zero.
    object_slot object; // Or 0 for the scene. In its frame are...
    pose palm;          // ...the resolved hand...
    vec3 point;         // ...and what that is on.
    float tightest;     // The most that the fingers have bent, in radians.
} handhold;

typedef struct hand {
    bool tracked; // In the last input.
    bool placed;  // The proxy is somewhere: the hand is tracked, or stays closed through a gap.
    tracker tracker;
    pose target_palm; // Where the tracked palm last was, in scene space.
    proxy proxy;
    grasp grasp;
    object_slot holding; // An object, or 0...
    object_slot part;    // ...and which of its parts the fingers are on.
    object_slot waiting; // An object that it is closed on while it cannot have that, or 0.
    bool carrying;       // It leads the hold; the other hand, if on the object too, follows.
    bool guiding;        // Its tracked pose has a say in where the object goes.
    pose in_palm;        // The held object, in the palm's frame.
    vec3 grip;           // The middle of the hold, in the object's frame.
    pose slack; // The palm in the tracked palm's frame when it took hold; wears off with motion.
    float lead; // How far it is ahead of a joint that it holds, in the joint's units.
    object_slot spared; // A joint that it has let go of, and does not push while it opens...
    vec3 spared_at;     // ...with its tracked palm about here.
    float lost_seconds;
    recovery recovery;
    engagement engagement;
    handhold handhold;

    // Of the last step.
    object_slot moved;  // An object that it carried, turned or pushed, the uppermost; or 0.
    object_slot turned; // A joint that it turned with that, or 0.
    object_slot
        works_on; // What it was seating that on, or turning with it, and so does not push; or 0.
    push push;
} hand;

enum { STEP_MAX_EVENTS = 16 };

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
    collision_world collision;
    user_id user;
    hand *hands;         // Both.
    proxy_cache *caches; // One for each.
    pose rig_frame;
    vec3 head;     // Resolved.
    vec3 shoulder; // The top of the body's axis, where there is always space.
    event_list *events;
} hand_context;

// What the rig did in this step, besides walking.
typedef enum {
    RIG_STEADY,
    RIG_TURNED, // A snap turn: a hand that cannot follow starts again from the head at once.
    RIG_JUMPED, // Every hand does.
} rig_change;

static inline object_state *held_object(const hand_context *context, const hand *hand) {
    return object_at(&context->collision, hand->holding);
}

// Takes an object out of its socket, if it is in one, as this hand's doing.
static inline void hold_unseat(const hand_context *context, hand_side side, object_slot slot) {
    seat left = socket_vacate(&context->collision, slot);
    if (left.socket)
        event_add(context->events, (step_event){.kind = EVENT_UNSOCKET,
                                                .user = context->user,
                                                .hand = side,
                                                .socket = left.socket,
                                                .slot = slot,
                                                .parent = left.parent});
}

// Whether the hand goes where its object does: that is on a joint, or others carry it too.
static inline bool hold_follows_object(const hand_context *context, const hand *hand) {
    return hand->holding &&
           (held_object(context, hand)->joint || object_is_shared(held_object(context, hand)));
}

// Whether the other hand is on what this one holds.
static inline bool hold_is_shared(const hand_context *context, hand_side side) {
    return context->hands[side].holding &&
           context->hands[side].holding == context->hands[!side].holding;
}

// The tracked palm of a holding hand, without its noise.
INLINE_IF_NATIVE pose hold_target(const hand *hand) {
    return pose_compose(hand->target_palm, hand->grasp.smoothing.correction);
}

// The pose that one hand's tracking asks of its object.
INLINE_IF_NATIVE pose hold_goal(const hand *hand) {
    return pose_compose(pose_compose(hold_target(hand), hand->slack), hand->in_palm);
}

// Where a holding hand's palm is when its object is at `at`.
INLINE_IF_NATIVE pose hold_palm(const hand *hand, pose at) {
    return pose_compose(at, pose_relative(hand->in_palm, POSE_IDENTITY));
}

// Makes `goal` what the hand's tracking, as it is, asks of its object.
INLINE_IF_NATIVE void hold_ask_for(hand *hand, pose goal) {
    hand->slack = pose_relative(hold_target(hand), hold_palm(hand, goal));
    hand->slack.rotation = quat_unit(hand->slack.rotation);
}

// The object is at `at`, and so elsewhere in the palm. The tracked hand goes on asking for it where
// it did.
INLINE_IF_NATIVE void hold_refit(hand *hand, pose at) {
    pose goal = hold_goal(hand);
    hand->in_palm = pose_relative(hand->proxy.form.palm, at);
    hand->in_palm.rotation = quat_unit(hand->in_palm.rotation);
    hold_ask_for(hand, goal);
}

// From now on, the tracked hand as it is asks for the object where it is.
INLINE_IF_NATIVE void hold_take_up_slack(hand *hand) {
    hand->slack = pose_relative(hold_target(hand), hand->proxy.form.palm);
    hand->lead = 0;
}
