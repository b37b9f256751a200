#include "collision/geometry/collision_world.h"

#include "collision/geometry/matrix.h"

static vec3 vec_abs(vec3 a) {
    return (vec3){abs_f(a.x), abs_f(a.y), abs_f(a.z)};
}

static region box_of(const object_shape *shape, quat rotation, vec3 centre) {
    vec3 half = vec_add(vec_add(vec_abs(quat_rotate(rotation, (vec3){shape->half.x, 0, 0})),
                                vec_abs(quat_rotate(rotation, (vec3){0, shape->half.y, 0}))),
                        vec_abs(quat_rotate(rotation, (vec3){0, 0, shape->half.z})));
    half = vec_min(half, (vec3){shape->radius, shape->radius, shape->radius});
    // A rotation may be a little off unit length.
    return region_grown((region){vec_sub(centre, half), vec_add(centre, half)},
                        1e-4F * shape->radius);
}

void object_move(const collision_world *collision, object_slot slot, pose to) {
    object_state *object = object_at(collision, slot);
    const object_shape *shape = baked_shape(collision->baked, object->shape);
    vec3 centre = pose_apply(to, shape->centre);
    if (collision->broadphase)
        broadphase_move(collision->broadphase, slot - 1,
                        broadphase_span_of(object->centre, object->radius),
                        broadphase_span_of(centre, shape->radius));
    object->pose = to;
    object->centre = centre;
    object->radius = shape->radius;
    object->moves++;
    object->box = box_of(shape, to.rotation, object->centre);
    for (object_slot child = object->first_child; child;
         child = object_at(collision, child)->next_sibling)
        object_move(collision, child, pose_compose(to, object_at(collision, child)->local));
}

bool object_is_named(const collision_world *collision, object_slot slot, baked_run names) {
    const uint64_t *all = baked_at(collision->baked, collision->baked->names);
    for (uint32_t i = names.first; i < names.first + names.count; i++)
        if (all[i] == object_model_of(collision, slot)->name ||
            all[i] == object_at(collision, slot)->own_name)
            return true;
    return false;
}

object_slot object_find(const collision_world *collision, object_id id) {
    if (id <= collision->object_count) // The ids of the scene's own objects are their slots.
        return object_id_of(collision, (object_slot)id) == id ? (object_slot)id : NO_SLOT;
    for (object_slot slot = collision->object_count; slot > 0; slot--)
        if (object_at(collision, slot)->id == id)
            return slot;
    return 0;
}

static contact contact_from(pose frame, mesh_hit local, object_slot slot) {
    local.point = pose_apply(frame, local.point);
    local.normal = quat_rotate(frame.rotation, local.normal);
    return (contact){local, slot};
}

static bool nearest_on(const collision_world *collision, object_slot slot, const capsule *probe,
                       contact *found) {
    const object_state *object = object_at(collision, slot);
    mesh_bvh mesh = object_bvh(collision, slot);
    mesh_hit hit;
    if (!bvh_nearest(&mesh, capsule_in(object->pose, *probe), found ? &hit : NULL))
        return false;
    if (found)
        *found = contact_from(object->pose, hit, slot);
    return true;
}

bool object_nearest(const collision_world *collision, object_slot slot, capsule probe,
                    contact *found) {
    return region_overlaps(object_at(collision, slot)->box, capsule_box(&probe)) &&
           nearest_on(collision, slot, &probe, found);
}

void query_set_of_object(query_set *near, const collision_world *collision, object_slot slot) {
    query_set_start(near, collision, (mesh_bvh){0});
    query_set_add(near, slot);
}

void query_set_add_around(query_set *near, vec3 centre, float radius) {
    const collision_world *collision = &near->collision;
    broadphase_span span = broadphase_span_of(centre, radius);
    for (uint32_t first = 0; first < collision->object_count; first += BROADPHASE_GROUP) {
        uint64_t left =
            collision->broadphase
                ? broadphase_find(&collision->broadphase[first / BROADPHASE_GROUP], span)
                : ~0ULL;
        for (; left; left &= left - 1) {
            uint32_t i = first + (uint32_t)__builtin_ctzll(left);
            if (i >= collision->object_count)
                break;
            if (object_is_near(&collision->objects[i], centre, radius) &&
                collision->objects[i].solid)
                query_set_add(near, i + 1);
        }
    }
}

void query_set_gather(query_set *near, const collision_world *collision, vec3 centre, float radius,
                      grid_cache *cache) {
    query_set_start(
        near, collision,
        grid_query(collision->baked, FILTER_FINE, region_around(centre, centre, radius), cache));
    query_set_add_around(near, centre, radius);
}

bool query_set_remove(query_set *near, object_slot slot) {
    for (uint32_t i = 0; i < near->count; i++) {
        if (near->slots[i] == slot) {
            near->slots[i] = near->slots[--near->count];
            return true;
        }
    }
    return false;
}

void query_set_add(query_set *near, object_slot slot) {
    near->slots[near->count++] = slot;
}

uint32_t query_set_stamp(const query_set *near) {
    uint32_t stamp = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        object_slot slot = near->slots[i];
        uint32_t mixed =
            (object_at(&near->collision, slot)->moves * QUERY_SET_MAX_OBJECTS + slot) * 0x9E3779B1U;
        stamp += mixed ^ mixed >> 15;
    }
    return stamp;
}

// The ray is cast in the object's frame, so that its triangles never need moving.
static bool sweep_on(const query_set *near, object_slot slot, const capsule_move *move,
                     mesh_hit *local) {
    matrix frame = matrix_of(object_at(&near->collision, slot)->pose);
    mesh_bvh mesh = object_bvh(&near->collision, slot);
    capsule_move inside = {{matrix_unapply(&frame, move->from.a),
                            matrix_unapply(&frame, move->from.b), move->from.radius},
                           matrix_unapply(&frame, move->to_a),
                           matrix_unapply(&frame, move->to_b)};
    return bvh_sweep_move(&mesh, &inside, near->skin, local);
}

bool query_set_stops(const query_set *near, const capsule_move *move) {
    region swept = capsule_move_box(move, near->skin);
    for (uint32_t i = 0; i < near->count; i++)
        if (region_overlaps(object_at(&near->collision, near->slots[i])->box, swept) &&
            sweep_on(near, near->slots[i], move, NULL))
            return true;
    return bvh_sweep_move(&near->statics, move, near->skin, NULL);
}

bool query_set_sweep_move(const query_set *near, const capsule_move *move, contact *found) {
    found->object = 0;
    bool stopped = bvh_sweep_move(&near->statics, move, near->skin, &found->hit);
    if (near->count == 0)
        return stopped;
    region swept = capsule_move_box(move, near->skin);
    for (uint32_t i = 0; i < near->count; i++) {
        const object_state *object = object_at(&near->collision, near->slots[i]);
        mesh_hit hit;
        if (region_overlaps(object->box, swept) && sweep_on(near, near->slots[i], move, &hit) &&
            (!stopped || hit.t < found->hit.t)) {
            *found = contact_from(object->pose, hit, near->slots[i]);
            stopped = true;
        }
    }
    return stopped;
}

bool query_set_nearest_to(const query_set *near, const capsule *probe, contact *found) {
    found->object = 0;
    bool any = bvh_nearest_to(&near->statics, probe, &found->hit);
    region reach = capsule_box(probe);
    for (uint32_t i = 0; i < near->count; i++) {
        if (region_overlaps(object_at(&near->collision, near->slots[i])->box, reach)) {
            capsule nearer = {probe->a, probe->b, any ? found->hit.distance : probe->radius};
            any |= nearest_on(&near->collision, near->slots[i], &nearer, found);
        }
    }
    return any;
}

unsigned query_set_line(const query_set *near, vec3 origin, vec3 direction, float forward,
                        float backward, contact *found) {
    mesh_hit hits[2];
    unsigned ways = bvh_line(&near->statics, origin, direction, forward, backward, hits);
    found[0] = (contact){hits[0], 0};
    found[1] = (contact){hits[1], 0};
    for (uint32_t i = 0; i < near->count; i++) {
        pose frame = object_at(&near->collision, near->slots[i])->pose;
        mesh_bvh mesh = object_bvh(&near->collision, near->slots[i]);
        unsigned nearer = bvh_line(&mesh, pose_unapply(frame, origin),
                                   quat_rotate(quat_inverse(frame.rotation), direction),
                                   found[0].hit.distance, found[1].hit.distance, hits);
        for (int way = 0; way < 2; way++)
            if (nearer >> way & 1)
                found[way] = contact_from(frame, hits[way], near->slots[i]);
        ways |= nearer;
    }
    return ways;
}

bool query_set_overlaps(const query_set *near, capsule probe) {
    if (bvh_overlaps(&near->statics, probe))
        return true;
    for (uint32_t i = 0; i < near->count; i++) {
        const object_state *object = object_at(&near->collision, near->slots[i]);
        mesh_bvh mesh = object_bvh(&near->collision, near->slots[i]);
        if (object_is_reached(object, probe) &&
            bvh_overlaps(&mesh, capsule_in(object->pose, probe)))
            return true;
    }
    return false;
}
