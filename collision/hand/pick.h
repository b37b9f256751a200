// Which object a hand takes.
//
// Of those that it could take, an unlocked one wins over a locked one, and then a loose one over a
// jointed one. The parts of an assembly count as their root does, and one that comes off or turns
// wins a near tie with what it is on. Nothing is taken through a wall, a door or another object,
// and nothing that is climbable.
#pragma once

#include "collision/hand/state.h"

// What a hand on this part moves: the part, or if that is not free the nearest thing above it that
// is. 0 when nothing is.
object_slot pick_movable(const collision_world *collision, object_slot part);

// Whether a hand, with no tool, can move this joint both ways.
bool pick_joint_obeys(const collision_world *collision, object_slot slot);

// The object that the hand has just closed on or is starting to lift, or 0. Starts the grasp when
// there is one.
object_slot pick_object(const hand_context *context, hand_side side);

// Whether the fingers could keep this object, which is being let go by other means. Starts the
// grasp if so.
bool pick_again(const hand_context *context, hand_side side, object_slot slot, float uncertainty);

// Whether the hand has the object before it, with nothing else between.
bool pick_is_in_sight(const hand_context *context, hand_side side, object_slot slot);
