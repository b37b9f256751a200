// Who holds what: taking, waiting in line and letting go.
#pragma once

#include "collision/hand/hand.h"

// Follows a hand whose device has just been read, and lets go if it has opened.
void hold_track(const hand_context *context, hand_side side, const hand_input *input, float dt);

// For a tracked hand that has moved: takes what it has closed on, or is refused it, and brings the
// fingers round what it holds.
void hold_seek(const hand_context *context, hand_side side, const hand_form *target);

// For both hands, once they have moved: takes what they have between them.
void hold_seek_between(const hand_context *context);

// Takes the object that the hand waits for, if it has come free.
void hold_claim(const hand_context *context, hand_side side);

// Lets go of whatever the hand holds or waits for.
void hold_release(const hand_context *context, hand_side side, event_reason reason);

static inline bool hold_is_of_joint(const hand_context *context, const hand *holder) {
    return holder->holding && object_at(context->all, holder->holding)->joint;
}

// Whether the other hand is on what this one holds.
static inline bool hold_is_shared(const hand_context *context, hand_side side) {
    return context->hands[side].holding &&
           context->hands[side].holding == context->hands[!side].holding;
}

// The tracked palm of a holding hand, without its noise.
INLINE_IF_NATIVE pose hold_target(const hand *holder) {
    return pose_compose(holder->target_palm, holder->grasp.smoothed.correction);
}

// The pose that one hand's tracking asks of its object.
INLINE_IF_NATIVE pose hold_wish(const hand *holder) {
    return pose_compose(pose_compose(hold_target(holder), holder->slack), holder->in_palm);
}

// Where a holding hand's palm is when its object is at `at`.
INLINE_IF_NATIVE pose hold_palm(const hand *holder, pose at) {
    return pose_compose(at, pose_relative(holder->in_palm, POSE_IDENTITY));
}

// Makes `wish` what the hand's tracking, as it is, asks of its object.
INLINE_IF_NATIVE void hold_ask_for(hand *holder, pose wish) {
    holder->slack = pose_relative(hold_target(holder), hold_palm(holder, wish));
    holder->slack.rotation = quat_unit(holder->slack.rotation);
}

// From now on, the tracked hand as it is asks for the object where it is.
INLINE_IF_NATIVE void hold_take_up_slack(hand *holder) {
    holder->slack = pose_relative(hold_target(holder), holder->proxy.form.palm);
    holder->lead = 0;
}
