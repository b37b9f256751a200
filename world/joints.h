// A world's hinges and sliders: where they are, and when one comes to a stop.
#pragma once

#include "collision/geometry/collision_world.h"
#include "collision/view.h"
#include "scene/description.h"

// Owns its arrays. All zero is empty.
typedef struct {
    joint_def *joints;
    event_reason *stops; // For each, the stop that it is at, if any.
    size_t joint_capacity, stop_capacity;
} joint_set;

// Gives an object a joint, which has yet to be fitted. Returns false when out of memory.
bool joints_add(joint_set *set, collision_world *collision, object_slot slot);

// Makes the object's joint as its author wrote it, about the pose that the object now has.
void joints_fit(joint_set *set, collision_world collision, object_slot slot,
                const source_joint *source);

void joints_free(joint_set *set);

// Puts a jointed object at a value within its stops, with no sweep and no arrival.
void joints_set(joint_set *set, collision_world collision, object_slot slot, float value);

// The stop that an object has come to by its last move, or REASON_NONE. A joint that trembles at a
// stop comes to it once.
event_reason joints_arrival(joint_set *set, collision_world collision, object_slot slot);
