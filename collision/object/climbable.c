#include "collision/object/climbable.h"

// A ladder may be modelled a little into its wall.
#define SIGHT_SHORTFALL 0.01F

bool object_is_climbable(const collision_world *collision, object_slot slot) {
    return slot && object_at(collision, slot)->solid && object_model_of(collision, slot)->climb &&
           assembly_is_anchored(collision, slot);
}

void climbables_gather(query_set *near, const collision_world *collision, vec3 centre,
                       float radius) {
    query_set_start(near, collision, baked_tree(collision->baked, TREE_CLIMB));
    if (!collision->baked->climbable_objects)
        return;
    query_set_add_around(near, centre, radius);
    for (uint32_t i = near->count; i-- > 0;)
        if (!object_is_climbable(collision, near->slots[i]))
            near->slots[i] = near->slots[--near->count];
}

bool climbable_is_in_sight(const collision_world *collision, vec3 from, const contact *point) {
    vec3 line = vec_sub(point->hit.point, from);
    capsule ray = {from,
                   vec_add(from, vec_limit(line, max_f(vec_length(line) - SIGHT_SHORTFALL, 0))), 0};
    query_set walls;
    query_set_of_barriers(&walls, collision, baked_statics(collision->baked, FILTER_FINE), ray);
    return !query_set_overlaps(&walls, ray);
}
