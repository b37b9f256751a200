// A held tool on the joint that it turns: a wrench on a bolt, or a driver on a screw.
//
// The tool engages a joint that it comes to rest on. From then on it is aimed at the pose, about
// that joint's axis, that is nearest to where the hand wants it, and is swept there as any held
// object is. The joint turns by as much as the tool did. Pulling the tool off ends that.
#pragma once

#include "collision/hand/state.h"

// Where the tool that `side` carries is to go, in place of `goal`.
pose tool_aim(const hand_context *context, hand_side side, pose goal, float dt);

// It has moved, from `before`: turns the joint that it is on, or looks for one.
void tool_follow(const hand_context *context, hand_side side, pose before, pose goal, float dt);

void tool_disengage(const hand_context *context, hand_side side);
