// Bends one finger of a proxy toward its tracked shape, joint by joint from root to tip.
//
// Joints turn, so bones keep their length. A joint that is stopped leaves those beyond it free to
// go on, which is what wraps a finger around an object.
#pragma once

#include "collision/hand/proxy/links.h"

// Returns whether the finger reached the shape that it has in `target`.
bool finger_move(proxy *proxy, const link_obstacles *obstacles, const hand_form *target, int finger,
                 bool holding);

// Takes the three joints that bend straight to where `shape` has them, if nothing is in the way.
// Returns whether it did.
bool finger_reshape(proxy *proxy, const link_obstacles *obstacles, int finger,
                    const vec3 shape[HAND_JOINTS]);
