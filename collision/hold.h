// Who holds what: taking, waiting in line and letting go, and where the holding hands want an
// object.
#pragma once

#include "collision/hand.h"

// Looks for a new grasp, and takes the object or is refused it.
void hold_seek(const hand_context *context, hand_side side);

// Takes the object that the hand waits for, if it has come free.
void hold_claim(const hand_context *context, hand_side side);

// Lets go of whatever the hand holds or waits for.
void hold_release(const hand_context *context, hand_side side, event_reason reason);

// Whether the other hand is on what this one holds.
static inline bool hold_is_shared(const hand_context *context, hand_side side) {
    return context->hands[side].holding &&
           context->hands[side].holding == context->hands[!side].holding;
}

// Settles which of the hands on the object that `side` carries have a say: those that are tracked,
// or else the carrying one. The object does not jump when that changes.
void hold_choose_guides(const hand_context *context, hand_side side);

// The pose that one hand's tracking asks of its object.
static inline pose hold_wish(const hand *holder) {
    return pose_compose(pose_compose(holder->target_palm, holder->slack), holder->in_palm);
}

// The pose that the guiding hands together ask of the loose object that `side` carries.
pose hold_aim(const hand_context *context, hand_side side, float dt);

// Where a holding hand's palm is when its object is at `at`.
static inline pose hold_palm(const hand *holder, pose at) {
    return pose_compose(at, pose_relative(holder->in_palm, POSE_IDENTITY));
}
