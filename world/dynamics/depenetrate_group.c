#include "world/dynamics/depenetrate_group.h"

#include "collision/object/depenetrate.h"

#define JOINT_WIDTH (OBJECT_MESH_ERROR + FINE_SKIN)

// Fewer can make way for one another, and then only those move that have to.
enum { LEAST_BLOCK = 6 };

static bool is_packed(const loose *bodies, object_slot slot) {
    const object_notes *notes = notes_of(bodies, slot);
    return is_sleeper(bodies, slot) && !notes->disturbed && !notes->unpacked;
}

static void join(loose *bodies, query_set *block, object_slot slot) {
    notes_of(bodies, slot)->unpacked = true;
    query_set_add(block, slot);
}

static void find_block(loose *bodies, query_set *block, object_slot first) {
    query_set_start(block, bodies->all, (mesh_bvh){0});
    join(bodies, block, first);
    for (uint32_t done = 0; done < block->count; done++) {
        object_slot slot = block->slots[done];
        pose at = state_of(bodies, slot)->pose;
        query_set near;
        cargo_gather(&near, bodies->all, slot, at, FINE_SKIN, &bodies->cache);
        for (uint32_t i = 0; i < near.count; i++)
            if (is_packed(bodies, near.slots[i]) &&
                cargo_cuts_object(bodies->all, slot, at, near.slots[i]))
                join(bodies, block, near.slots[i]);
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
        vec3 half = shape_of(bodies, block->slots[i])->half;
        thinnest = min_f(thinnest, 2 * min_f(half.x, min_f(half.y, half.z)));
        centres = region_with(centres, state_of(bodies, block->slots[i])->centre);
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
        object_slot slot = block->slots[i];
        const object_state *state = state_of(bodies, slot);
        pose to = spread_pose(state, plan);
        query_set near;
        cargo_gather(&near, bodies->all, slot, to, 2 * MOST_LOOSENING, &bodies->cache);
        for (uint32_t k = near.count; k-- > 0;)
            if (is_sleeper(bodies, near.slots[k]) || state_of(bodies, near.slots[k])->holder)
                near.slots[k] = near.slots[--near.count];
        if ((cargo_cuts(&near, slot, to) && !cargo_cuts(&near, slot, state->pose)) ||
            query_set_overlaps(&near,
                               (capsule){state->centre, cargo_middle(bodies->all, slot, to), 0}))
            return false;
    }
    return true;
}

void unpack_around(loose *bodies, object_slot object) {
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
        object_slot slot = block.slots[i];
        object_move(bodies->all, slot, spread_pose(state_of(bodies, slot), plan));
        notes_of(bodies, slot)->burden = state_of(bodies, slot)->pose;
        tell_moved(bodies, slot);
    }
}
