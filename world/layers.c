#include "world/layers.h"

#include "collision/object/depenetrate.h"
#include "collision/scene_change.h"
#include "world/enclosure.h"
#include "world/handling.h"
#include "world/users.h"

// Things placed by eye rest on what is this near.
#define RESTING_GAP 0.01F

// The triangles of some layers alone. It must stay at one address.
typedef struct {
    box_node tops[LAYER_TOP_NODES];
    query_set only;
} layer_query;

static void query_layers(layer_query *query, const world *world, layer_set layers,
                         static_tree tree) {
    collision_world collision = world->objects.collision;
    query_set_start(&query->only, &collision,
                    layers_tree(collision.baked, layers, tree, query->tops));
}

static bool meets_object(const layer_query *query, object_slot slot, pose at) {
    return object_cuts(&query->only, slot, at) ||
           enclosure_is_solid(&query->only.statics,
                              object_centre_at(&query->only.collision, slot, at));
}

static bool meets_body(const world *world, const body *body, layer_set layers) {
    const walk_settings *walk = &world->objects.collision.baked->walk;
    layer_query query;
    query_layers(&query, world, layers, TREE_BODY);
    capsule trunk = body_capsule(walk, body->feet, body->height);
    float toes = walk->radius * FOOTPRINT_SHARE;
    capsule legs = {vec_raise(body->feet, LEAST_STEP + toes), trunk.a, toes};
    return bvh_overlaps(&query.only.statics, trunk) || bvh_overlaps(&query.only.statics, legs) ||
           enclosure_is_solid(&query.only.statics, trunk.a);
}

bool layers_meet_user(world *world, user_id user, layer_set layers) {
    const world_user *found = users_find(world, user)->user;
    const user_state *state = &found->state;
    if (found->spectator || !layers)
        return false;
    collision_world collision = world->objects.collision;
    layer_query query;
    query_layers(&query, world, layers, TREE_FINE);
    vec3 head = state->rig.head.position;
    vec3 neck = capsule_nearest(
        body_capsule(&collision.baked->walk, state->rig.body.feet, state->rig.body.height), head);
    if (meets_body(world, &state->rig.body, layers) ||
        bvh_overlaps(&query.only.statics, (capsule){head, head, HEAD_RADIUS}) ||
        bvh_overlaps(&query.only.statics, (capsule){neck, head, 0}))
        return true;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot held = state->hands[side].holding;
        if ((held || state->hands[side].handhold.held) &&
            scene_change_cuts_hand(state, side, &query.only.statics))
            return true;
        if (held && !object_at(&collision, held)->joint &&
            meets_object(&query, held, object_at(&collision, held)->pose))
            return true;
    }
    return false;
}

// Where the scene file put an object is never wrong, even in a wall.
static bool is_caught(const world *world, const layer_query *query, object_slot slot) {
    const object_state *object = object_at(&world->objects.collision, slot);
    const object_info *info = &world->objects.infos[slot - 1];
    return object->solid && !object->joint && !object->socket && !object->holder &&
           (info->own_name || !pose_equal(object->pose, info->home)) &&
           meets_object(query, slot, object->pose);
}

static bool can_shift_clear(const layer_query *query, object_slot slot) {
    pose at = object_at(&query->only.collision, slot)->pose;
    vec3 shift;
    return depenetrate_find_shift(&query->only, slot, at, &shift) &&
           !meets_object(query, slot, pose_shifted(at, shift));
}

object_id layers_find_immovable(const world *world, layer_set layers) {
    layer_query query;
    query_layers(&query, world, layers, TREE_FINE);
    for (object_slot slot = 1; slot <= world->objects.collision.object_count; slot++) {
        const object_state *object = object_at(&world->objects.collision, slot);
        const object_info *info = &world->objects.infos[slot - 1];
        if (is_caught(world, &query, slot) && (object->locked || object->fastened ||
                                               (info->own_name && !can_shift_clear(&query, slot) &&
                                                meets_object(&query, slot, info->home))))
            return object->id;
    }
    return 0;
}

static void free_objects(world *world, layer_set came) {
    world_objects *objects = &world->objects;
    layer_query query;
    query_layers(&query, world, came, TREE_FINE);
    grid_cache cache = {0};
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        if (!is_caught(world, &query, slot))
            continue;
        handling_lift(objects, slot);
        depenetrate(&objects->collision, slot, &cache);
        if (meets_object(&query, slot, object_at(&objects->collision, slot)->pose)) {
            objects_return(objects, slot);
        } else {
            objects_mark_changed(objects, slot);
            dynamics_release(objects->dynamics, slot);
        }
    }
}

// What only stood beside them settles again at once.
static void wake_objects(world *world, layer_set gone) {
    collision_world collision = world->objects.collision;
    layer_query query;
    query_layers(&query, world, gone, TREE_FINE);
    for (object_slot slot = 1; slot <= collision.object_count; slot++) {
        const object_state *object = object_at(&collision, slot);
        if (object->solid && object_is_free(object) &&
            (object_cuts(&query.only, slot, object->pose) ||
             object_contacts(&query.only, slot, object->pose, RESTING_GAP, NULL, NULL)))
            dynamics_wake(world->objects.dynamics, slot);
    }
}

void layers_apply(world *world, layer_set off) {
    world_objects *objects = &world->objects;
    layer_set changed = off ^ world_layers_off(world);
    if (!changed)
        return;
    layers_switch(objects->layered, off);
    dynamics_forget_scene(objects->dynamics);
    world->machine_cache.filled = false;
    for (uint32_t layer = 1; layer <= layers_count(objects->collision.baked); layer++)
        if (layer_is_in(changed, layer))
            objects_emit(objects, (step_event){.kind = layer_is_in(off, layer) ? EVENT_LAYER_OFF
                                                                               : EVENT_LAYER_ON,
                                               .layer = layer});
    for (size_t i = 0; i < world->users.count; i++) {
        const user_entry *entry = users_at(world, i);
        if (entry->user->spectator)
            continue;
        event_list events;
        scene_change_notice(users_context(world, entry, &events), changed);
        entry->user->restatement.owed = true;
    }
    if (changed & ~off)
        free_objects(world, changed & ~off);
    if (changed & off)
        wake_objects(world, changed & off);
}

layer_set world_layers_off(const world *world) {
    return world->objects.collision.baked->off;
}
