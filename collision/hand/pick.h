// Which object a hand takes.
//
// Of those that it could take, an unlocked one wins over a locked one, and then a loose one over a
// jointed one. Nothing is taken through a wall, a door or another object.
#pragma once

#include "collision/hand/state.h"

// The object that the hand has just closed on or is starting to lift, or 0. Starts the grasp when
// there is one.
object_slot pick_object(const hand_context *context, hand_side side);

// Whether the fingers could keep this object, which is being let go by other means. Starts the
// grasp if so.
bool pick_again(const hand_context *context, hand_side side, object_slot slot, float uncertainty);

// Whether the hand has the object before it, with nothing else between.
bool pick_is_in_sight(const hand_context *context, hand_side side, object_slot slot);
