#include "collision/geometry/assembly.h"

// Children are kept in order of slot, so that no result depends on the order in which they came.
static object_slot *place_among(const collision_world *collision, object_slot parent,
                                object_slot slot) {
    object_slot *link = &object_at(collision, parent)->first_child;
    while (*link && *link < slot)
        link = &object_at(collision, *link)->next_sibling;
    return link;
}

void assembly_attach(const collision_world *collision, object_slot slot, object_slot parent) {
    object_state *object = object_at(collision, slot);
    if (object->parent)
        *place_among(collision, object->parent, slot) = object->next_sibling;
    object->parent = parent;
    object->next_sibling = 0;
    if (!parent)
        return;
    object_slot *link = place_among(collision, parent, slot);
    object->next_sibling = *link;
    *link = slot;
}

pose assembly_pose(const collision_world *collision, object_slot top, pose at, object_slot part) {
    if (part == top)
        return at;
    const object_state *object = object_at(collision, part);
    return pose_compose(assembly_pose(collision, top, at, object->parent), object->local);
}

float assembly_radius(const collision_world *collision, object_slot top) {
    const object_state *whole = object_at(collision, top);
    float radius = whole->radius;
    for (object_slot part = whole->first_child; part; part = assembly_next(collision, top, part)) {
        const object_state *object = object_at(collision, part);
        radius = max_f(radius, vec_distance(object->centre, whole->centre) + object->radius);
    }
    return radius;
}

float assembly_mass(const collision_world *collision, object_slot top) {
    float mass = 0;
    for (object_slot part = top; part; part = assembly_next(collision, top, part))
        mass += object_model_of(collision, part)->mass;
    return mass;
}

// A lift on a frame that is only a loose object still has to bear its riders.
bool assembly_is_anchored(const collision_world *collision, object_slot slot) {
    bool powered = false;
    const object_state *object = object_at(collision, slot);
    for (; object->parent; object = object_at(collision, object->parent))
        powered |= object->joint && baked_model(collision->baked, object->model)->joint.powered;
    return object->joint || object->locked || (powered && !object->holder);
}

bool assembly_is_driven(const collision_world *collision, object_slot slot) {
    for (; slot; slot = object_at(collision, slot)->parent) {
        const joint_def *joint = &object_model_of(collision, slot)->joint;
        if (object_at(collision, slot)->joint && (joint->powered || joint->sprung))
            return true;
    }
    return false;
}

bool query_set_remove_riders(query_set *near, carrier_ref carrier) {
    uint32_t before = near->count;
    for (uint32_t i = near->count; i-- > 0;)
        if (object_rides_on(&near->collision, near->slots[i], carrier))
            near->slots[i] = near->slots[--near->count];
    return near->count < before;
}

void query_set_remove_parts(query_set *near, object_slot top) {
    query_set_remove(near, top);
    if (!top || !object_at(&near->collision, top)->first_child)
        return;
    for (uint32_t i = near->count; i-- > 0;)
        if (assembly_has(&near->collision, top, near->slots[i]))
            near->slots[i] = near->slots[--near->count];
}

void query_set_add_parts(query_set *near, object_slot top) {
    for (object_slot part = top; part; part = assembly_next(&near->collision, top, part))
        if (object_at(&near->collision, part)->solid)
            query_set_add(near, part);
}

// The children that are joints have their own turn.
static void add_barrier(query_set *near, object_slot slot, const capsule *probe) {
    const object_state *object = object_at(&near->collision, slot);
    if (object->solid && object_is_reached(object, *probe))
        query_set_add(near, slot);
    for (slot = object->first_child; slot; slot = object_at(&near->collision, slot)->next_sibling)
        if (!object_at(&near->collision, slot)->joint)
            add_barrier(near, slot, probe);
}

static inline void add_joint(query_set *near, object_slot slot, const capsule *probe) {
    const object_state *object = object_at(&near->collision, slot);
    if (object->joint && (!object->parent || assembly_is_anchored(&near->collision, slot)))
        add_barrier(near, slot, probe);
}

// The same joints in the same order, found through the broadphase, for a building of many doors.
// Returns false, with nothing added, where that is the longer way. A browser steps only one user,
// and does without the code.
static bool add_joints_around(query_set *near, const capsule *probe, vec3 middle, float reach) {
#ifdef __wasm__
    (void)near, (void)probe, (void)middle, (void)reach;
    return false;
#else
    enum { JOINTS_A_GROUP = 8, FEW_JOINTS = 24 }; // By what looking at each costs.
    const collision_world *collision = &near->collision;
    uint32_t groups = (collision->object_count + BROADPHASE_GROUP - 1) / BROADPHASE_GROUP;
    if (!collision->broadphase || collision->joint_count <= FEW_JOINTS + JOINTS_A_GROUP * groups)
        return false;
    broadphase_span span = broadphase_span_of(middle, reach);
    uint64_t joints[QUERY_SET_MAX_OBJECTS / BROADPHASE_GROUP] = {0};
    for (uint32_t group = 0, seen = 0; group < groups; group++) {
        uint64_t left = broadphase_find(&collision->broadphase[group], span);
        for (; left; left &= left - 1) {
            object_slot slot = group * BROADPHASE_GROUP + (uint32_t)__builtin_ctzll(left) + 1;
            if (slot > collision->object_count)
                break;
            if (++seen > collision->joint_count)
                return false;
            while (slot && !object_at(collision, slot)->joint)
                slot = object_at(collision, slot)->parent;
            if (slot)
                joints[(slot - 1) / BROADPHASE_GROUP] |= 1ULL << (slot - 1) % BROADPHASE_GROUP;
        }
    }
    for (uint32_t group = 0; group < groups; group++)
        for (uint64_t left = joints[group]; left; left &= left - 1)
            add_joint(near, group * BROADPHASE_GROUP + (uint32_t)__builtin_ctzll(left) + 1, probe);
    return true;
#endif
}

// A step asks this several times, and nearly every joint is far off to one side.
void query_set_add_barriers(query_set *near, capsule probe) {
    const collision_world *collision = &near->collision;
    vec3 middle = vec_lerp(probe.a, probe.b, 0.5F);
    float reach = vec_level_distance(probe.a, middle) + probe.radius + STEP_MARGIN;
    if (add_joints_around(near, &probe, middle, reach))
        return;
    const object_state *objects = collision->objects;
    const object_slot *joints = collision->joints;
    for (uint32_t i = 0, count = collision->joint_count; i < count; i++) {
        object_slot slot = joints[i];
        const object_state *object = &objects[slot - 1];
        if (!object->first_child && (abs_f(object->centre.x - middle.x) - object->radius > reach ||
                                     abs_f(object->centre.z - middle.z) - object->radius > reach))
            continue;
        add_joint(near, slot, &probe);
    }
}

void query_set_of_barriers(query_set *near, const collision_world *collision, mesh_bvh statics,
                           capsule probe) {
    query_set_start(near, collision, statics);
    query_set_add_barriers(near, probe);
}
