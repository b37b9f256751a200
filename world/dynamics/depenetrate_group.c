#include "world/dynamics/depenetrate_group.h"

#include "collision/object/depenetrate.h"

#define JOINT_WIDTH (OBJECT_MESH_ERROR + FINE_SKIN)

// Fewer can make way for one another, and then only those move that have to.
enum { LEAST_BLOCK = 6 };

static bool is_candidate(const dynamics *dynamics, object_slot slot) {
    const object_notes *notes = notes_of(dynamics, slot);
    return is_sleeper(dynamics, slot) && !notes->disturbed && !notes->grouped &&
           !state_of(dynamics, slot)->first_child;
}

static void join(dynamics *dynamics, query_set *block, object_slot slot) {
    notes_of(dynamics, slot)->grouped = true;
    query_set_add(block, slot);
}

// Far out, rounding leaves a gap between some of them.
static bool is_flush(const dynamics *dynamics, object_slot slot, object_slot other) {
    const object_state *state = state_of(dynamics, slot);
    vec3 toward = vec_sub(state_of(dynamics, other)->centre, state->centre);
    pose nearer = pose_shifted(state->pose, vec_limit(toward, 3 * rounding_at(state->centre)));
    return object_cuts_object(&dynamics->collision, slot, nearer, other);
}

static void find_block(dynamics *dynamics, query_set *block, object_slot first) {
    query_set_start(block, &dynamics->collision, (mesh_bvh){0});
    join(dynamics, block, first);
    for (uint32_t done = 0; done < block->count; done++) {
        object_slot slot = block->slots[done];
        pose at = state_of(dynamics, slot)->pose;
        query_set near;
        object_gather(&near, &dynamics->collision, slot, at,
                      FINE_SKIN + 3 * rounding_at(at.position), &dynamics->cache);
        for (uint32_t i = 0; i < near.count; i++)
            if (is_candidate(dynamics, near.slots[i]) && is_flush(dynamics, slot, near.slots[i]))
                join(dynamics, block, near.slots[i]);
    }
}

// Each object moves away from `origin` by a share of its distance, and up off the ground.
typedef struct {
    vec3 origin;
    float level_share, upward_share, lift;
} spreading;

static spreading spreading_of(const dynamics *dynamics, const query_set *block) {
    region centres = REGION_EMPTY;
    float thinnest = 1e30F;
    for (uint32_t i = 0; i < block->count; i++) {
        vec3 half = shape_of(dynamics, block->slots[i])->half;
        thinnest = min_f(thinnest, 2 * min_f(half.x, min_f(half.y, half.z)));
        centres = region_with(centres, state_of(dynamics, block->slots[i])->centre);
    }
    vec3 origin = vec_lerp(centres.low, centres.high, 0.5F);
    origin.y = centres.low.y;
    vec3 reach = vec_sub(centres.high, origin);
    float width = JOINT_WIDTH + 2 * rounding_at(origin);
    float share = width / max_f(thinnest, width);
    return (spreading){
        origin, min_f(share, MOST_DEPENETRATION / max_f(vec_length(vec_level(reach)), thinnest)),
        min_f(share, MOST_DEPENETRATION / max_f(reach.y, thinnest)), width};
}

static pose spread_pose(const object_state *state, spreading plan) {
    vec3 offset = vec_sub(state->centre, plan.origin);
    vec3 position = vec_mad(state->pose.position, vec_level(offset), plan.level_share);
    return (pose){vec_raise(position, plan.lift + offset.y * plan.upward_share),
                  state->pose.rotation};
}

// Whether it takes none of them into or through anything that is not of the block.
static bool has_space(dynamics *dynamics, const query_set *block, spreading plan) {
    for (uint32_t i = 0; i < block->count; i++) {
        object_slot slot = block->slots[i];
        const object_state *state = state_of(dynamics, slot);
        pose to = spread_pose(state, plan);
        query_set near;
        object_gather(&near, &dynamics->collision, slot, to, 2 * MOST_DEPENETRATION,
                      &dynamics->cache);
        for (uint32_t k = near.count; k-- > 0;)
            if (is_sleeper(dynamics, near.slots[k]) || state_of(dynamics, near.slots[k])->holder)
                near.slots[k] = near.slots[--near.count];
        if ((object_cuts(&near, slot, to) && !object_cuts(&near, slot, state->pose)) ||
            query_set_overlaps(
                &near,
                (capsule){state->centre, object_centre_at(&dynamics->collision, slot, to), 0}))
            return false;
    }
    return true;
}

void depenetrate_group(dynamics *dynamics, object_slot object) {
    if (!is_candidate(dynamics, object))
        return;
    query_set block;
    find_block(dynamics, &block, object);
    if (block.count < LEAST_BLOCK)
        return;
    spreading plan = spreading_of(dynamics, &block);
    if (!has_space(dynamics, &block, plan)) {
        plan.level_share = 0;
        if (!has_space(dynamics, &block, plan))
            return;
    }
    for (uint32_t i = 0; i < block.count; i++) {
        object_slot slot = block.slots[i];
        object_move(&dynamics->collision, slot, spread_pose(state_of(dynamics, slot), plan));
        notes_of(dynamics, slot)->support_pose = state_of(dynamics, slot)->pose;
        tell_moved(dynamics, slot);
    }
}
