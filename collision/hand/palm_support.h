// An empty hand as something that loose objects lie on.
//
// What lies on it alone is its rider (riders.h), which proxy_step moves with the palm. The world
// decides who is one, except that a step lays what it lets go of on the user's own hands, so that a
// client predicts it.
#pragma once

#include "collision/hand/state.h"

// A hand this near to an object that is let go may receive it at once.
#define PALM_RANGE 0.03F

// All but those of the thumb, which gets out of the way of what is put on the palm (flatten.h).
#define PALM_FIRM_LINKS (ALL_LINKS & ~finger_links(FINGER_THUMB))

// Whether loose objects meet the hand. They pass through one that holds something.
bool palm_is_solid(const hand *hand);

// Whether the middle of the object is a little way straight above the hand.
bool palm_is_under(const hand_form *form, const collision_world *collision, object_slot slot);

// Raises an object out of a hand that it is in. Returns false if there is no space for that.
bool palm_lift_out(const hand_form *form, const collision_world *collision, object_slot slot);

// Whether the hand is placed to bear an object that has just been let go, and that was not thrown.
bool palm_would_receive(const hand *hand, hand_side side, const collision_world *collision,
                        object_slot slot);

// If so, takes away the object's velocity, and lifts it out of the hand if it was put into it.
// Returns false if not, or if there is no space for that.
bool palm_receive(const hand *hand, hand_side side, const collision_world *collision,
                  object_slot slot);

// A hand as it was before a step.
typedef struct {
    object_slot holding;
    hand_form form; // Only the palm is set, unless it held something...
    pose held;      // ...that was here.
} palm_before;

// Both go round hands_step. The second brings riders to a hand that has started again, and lays
// what was let go on a hand. `chest` is where the user's was before the rig moved.
void palm_begin_step(const hand_context *context, palm_before before[HAND_SIDES]);
void palm_end_step(const hand_context *context, const palm_before before[HAND_SIDES], vec3 chest);
