// A room's hinges and sliders: where they are, and when one comes to a stop.
#pragma once

#include "collision/vicinity.h"
#include "collision/view.h"
#include "scene/description.h"

// Owns its arrays. All zero is empty.
typedef struct {
    linkage *joints;
    event_reason *stops; // For each, the stop that it is at, if any.
} joint_set;

// Gives the objects, which are in their places, their joints. Returns false when out of memory.
bool joints_fit(joint_set *set, surroundings *all, const source_object *sources);
void joints_free(joint_set *set);

// Puts a jointed object at a value within its stops, with no sweep and no arrival.
void joints_set(joint_set *set, surroundings all, uint32_t object, float value);

// The stop that an object has come to by its last move, or REASON_NONE. A joint that trembles at a
// stop comes to it once.
event_reason joints_arrival(joint_set *set, surroundings all, uint32_t object);
