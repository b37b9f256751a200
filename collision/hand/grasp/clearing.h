// The nearest shape to a tracked hand's that is clear of one object.
#pragma once

#include "collision/hand/proxy/proxy.h"

// Shifts the palm, and turns each finger's joints, by the least that takes them out of the mesh. A
// finger that is too deep for that starts from its shape in `spare`, or else from an open one. The
// palm is in the mesh's frame. Returns false if some part is left inside.
bool clearing_find(hand_form *form, const mesh_bvh *mesh, const vec3 spare[HAND_JOINTS],
                   hand_side side);

// Turns every finger's bones by this share of the way to those of the open model hand.
void clearing_open(vec3 shape[HAND_JOINTS], hand_side side, float share);
