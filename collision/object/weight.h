// What the mass of a held object does. Only a mass that the file gives counts.
#pragma once

#include "collision/geometry/assembly.h"

// Of an object with its parts and its riders, as a share of what so many hands can lift.
float weight_share(const collision_world *collision, object_slot slot, uint32_t hands);

// Whether the hands that are on it cannot lift it.
static inline bool weight_is_too_much(const collision_world *collision, object_slot slot) {
    return weight_share(collision, slot, object_at(collision, slot)->hand_count) > 1;
}

// Where such an object is to go in one step, when its hands ask to shift it by `pull` and turn it
// to `rotation`: along the ground, or down to it.
pose weight_drag(const collision_world *collision, object_slot slot, vec3 pull, quat rotation,
                 float dt, grid_cache *cache);

// The share of their speed that so many hands give the object in a throw.
float weight_throw(const collision_world *collision, object_slot slot, uint32_t hands);

// Whether the object would come to stand on something within `depth` below it.
bool weight_is_borne(const collision_world *collision, object_slot slot, float depth,
                     grid_cache *cache);
