#include "world/dynamics/depenetrate_group.h"

#include "collision/geometry/tolerance.h"
#include "collision/object/depenetrate.h"

#define JOINT_WIDTH (OBJECT_MESH_ERROR + FINE_SKIN)

// Fewer can make way for one another, and then only those move that have to.
enum { LEAST_BLOCK = 6 };

static bool is_packed(const loose *bodies, uint32_t object) {
    const object_notes *notes = notes_of(bodies, object);
    return is_sleeper(bodies, object) && !notes->disturbed && !notes->unpacked;
}

static void join(loose *bodies, query_set *block, uint32_t object) {
    notes_of(bodies, object)->unpacked = true;
    query_set_add(block, object);
}

static void find_block(loose *bodies, query_set *block, uint32_t first) {
    query_set_start(block, bodies->all, (mesh_bvh){0});
    join(bodies, block, first);
    for (uint32_t done = 0; done < block->count; done++) {
        uint32_t object = block->ids[done];
        pose at = object_at(bodies->all, object)->pose;
        query_set near;
        cargo_gather(&near, bodies->all, object, at, FINE_SKIN, &bodies->cache);
        for (uint32_t i = 0; i < near.count; i++)
            if (is_packed(bodies, near.ids[i]) &&
                cargo_cuts_object(bodies->all, object, at, near.ids[i]))
                join(bodies, block, near.ids[i]);
    }
}

// Each object moves away from `origin` by a share of its distance, and up off the ground.
typedef struct {
    vec3 origin;
    float level_share, upward_share;
} spreading;

static spreading spreading_of(const loose *bodies, const query_set *block) {
    region centres = REGION_EMPTY;
    float thinnest = 1e30F;
    for (uint32_t i = 0; i < block->count; i++) {
        vec3 half = shape_of(bodies, block->ids[i])->half;
        thinnest = min_f(thinnest, 2 * min_f(half.x, min_f(half.y, half.z)));
        centres = region_with(centres, object_at(bodies->all, block->ids[i])->centre);
    }
    vec3 origin = vec_lerp(centres.low, centres.high, 0.5F);
    origin.y = centres.low.y;
    vec3 reach = vec_sub(centres.high, origin);
    float share = JOINT_WIDTH / max_f(thinnest, JOINT_WIDTH);
    return (spreading){origin,
                       min_f(share, MOST_LOOSENING / max_f(vec_length(vec_level(reach)), thinnest)),
                       min_f(share, MOST_LOOSENING / max_f(reach.y, thinnest))};
}

static pose spread_pose(const object_state *state, spreading plan) {
    vec3 offset = vec_sub(state->centre, plan.origin);
    vec3 position = vec_mad(state->pose.position, vec_level(offset), plan.level_share);
    return (pose){vec_raise(position, JOINT_WIDTH + offset.y * plan.upward_share),
                  state->pose.rotation};
}

// Whether it takes none of them into or through anything that is not of the block.
static bool has_room(loose *bodies, const query_set *block, spreading plan) {
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t object = block->ids[i];
        const object_state *state = object_at(bodies->all, object);
        pose to = spread_pose(state, plan);
        query_set near;
        cargo_gather(&near, bodies->all, object, to, 2 * MOST_LOOSENING, &bodies->cache);
        for (uint32_t k = near.count; k-- > 0;)
            if (is_sleeper(bodies, near.ids[k]) || object_at(bodies->all, near.ids[k])->holder)
                near.ids[k] = near.ids[--near.count];
        if ((cargo_cuts(&near, object, to) && !cargo_cuts(&near, object, state->pose)) ||
            query_set_overlaps(&near,
                               (capsule){state->centre, cargo_middle(bodies->all, object, to), 0}))
            return false;
    }
    return true;
}

void unpack_around(loose *bodies, uint32_t object) {
    if (!is_packed(bodies, object))
        return;
    query_set block;
    find_block(bodies, &block, object);
    if (block.count < LEAST_BLOCK)
        return;
    spreading plan = spreading_of(bodies, &block);
    if (!has_room(bodies, &block, plan)) {
        plan.level_share = 0;
        if (!has_room(bodies, &block, plan))
            return;
    }
    for (uint32_t i = 0; i < block.count; i++) {
        uint32_t id = block.ids[i];
        object_move(bodies->all, id, spread_pose(object_at(bodies->all, id), plan));
        notes_of(bodies, id)->burden = object_at(bodies->all, id)->pose;
        tell_moved(bodies, id);
    }
}
