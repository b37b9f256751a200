#include "collision/object/weight.h"

#include "collision/object/riders.h"

// These are for a thing that is just too heavy, and fall with its weight.
#define DRAG_SPEED 5.0F
#define DRAG_SPIN 3.0F // Radians a second.

#define SINKING_SPEED 1.5F
#define LEVELLING_SPIN 1.5F
#define GROUND_GAP 0.003F
#define SUPPORT_SLOPE 0.5F

// A thing of this share of the hands' strength is thrown at 0.7 of their speed.
#define SLOWING_SHARE 0.4F

float weight_share(const collision_world *collision, object_slot slot, uint32_t hands) {
    float mass = assembly_mass(collision, slot);
    for (object_slot rider = 0; (rider = riders_next(collision, carrier_of_object(slot), rider));)
        mass += assembly_mass(collision, rider);
    return mass / (collision->baked->walk.strength * (float)(hands > 0 ? hands : 1));
}

static void note_support(capsule part, const contact *met, void *supported) {
    (void)part;
    *(bool *)supported |= met->hit.normal.y > SUPPORT_SLOPE;
}

bool weight_is_borne(const collision_world *collision, object_slot slot, float depth,
                     grid_cache *cache) {
    pose at = object_at(collision, slot)->pose;
    query_set near;
    object_gather(&near, collision, slot, at, depth, cache);
    bool supported = false;
    object_sweep(&near, slot, at, pose_shifted(at, (vec3){0, -depth, 0}), note_support, &supported);
    return supported;
}

// The least turn that stands one of the object's axes upright.
static quat levelled(quat rotation) {
    vec3 up = quat_rotate(quat_inverse(rotation), (vec3){0, 1, 0});
    vec3 size = {abs_f(up.x), abs_f(up.y), abs_f(up.z)};
    vec3 axis = size.y >= max_f(size.x, size.z) ? (vec3){0, up.y, 0}
                : size.x >= size.z              ? (vec3){up.x, 0, 0}
                                                : (vec3){0, 0, up.z};
    return quat_mul(rotation, quat_between(vec_unit(axis, up), up));
}

pose weight_drag(const collision_world *collision, object_slot slot, vec3 pull, quat rotation,
                 float dt, grid_cache *cache) {
    const object_state *object = object_at(collision, slot);
    float share = weight_share(collision, slot, object->hand_count);
    quat now = object->pose.rotation;
    float most = DRAG_SPIN / share * dt;
    float yaw = clamp_f(quat_heading(quat_mul(rotation, quat_inverse(now))), -most, most);
    rotation = yaw == 0 ? now : quat_unit(quat_mul(quat_about((vec3){0, 1, 0}, yaw), now));
    vec3 motion = vec_limit(vec_level(pull), DRAG_SPEED / share * dt);
    // One that is wedged in the floor meets it only with its middle.
    if (object->overlap != OVERLAP_SCENE && !weight_is_borne(collision, slot, GROUND_GAP, cache)) {
        quat level = levelled(rotation);
        float turn = max_f(turn_between(rotation, level), 1e-6F);
        rotation = quat_blend(rotation, level, min_f(LEVELLING_SPIN * dt / turn, 1));
        motion.y = -SINKING_SPEED * dt;
    }
    vec3 centre = quat_rotate(rotation, object_shape_of(collision, slot)->centre);
    return (pose){vec_sub(vec_add(object->centre, motion), centre), rotation};
}

float weight_throw(const collision_world *collision, object_slot slot, uint32_t hands) {
    float share = weight_share(collision, slot, hands);
    return share > 1 ? 0 : 1 / sqrt_f(1 + share * share / (SLOWING_SHARE * SLOWING_SHARE));
}
