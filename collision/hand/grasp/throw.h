// The motion that an object leaves an opening hand with.
#pragma once

#include "collision/hand/hand.h"

// Gives the object the hand's motion from when it began to open, since it slows while it does. One
// that is put down, or that something was holding back, gets none.
void throw_from(const hand *holder, quat rig_rotation, object_state *object);

// The velocity of what was between two palms. Their parting is no part of it.
vec3 throw_between(const hand hands[HAND_SIDES], quat rig_rotation);
