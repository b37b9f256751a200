// What can be climbed: the triangles of the scene that say `climb`, and objects that do.
#pragma once

#include "collision/geometry/assembly.h"

static inline bool climbables_exist(const baked_scene *baked) {
    return baked->tops[TREE_CLIMB].count > 0 || baked->climbable_objects;
}

// One that is loose is carried instead. False for (0) the static scene.
bool object_is_climbable(const collision_world *collision, object_slot slot);

// All that is climbable within `radius` of `centre`, and nothing else.
void climbables_gather(query_set *near, const collision_world *collision, vec3 centre,
                       float radius);

// Whether no wall or door lies between `from` and a point of a climbable.
bool climbable_is_in_sight(const collision_world *collision, vec3 from, const contact *point);
