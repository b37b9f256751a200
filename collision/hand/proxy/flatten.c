#include "collision/hand/proxy/flatten.h"

#define MOST_BEND 1.73F  // The tangent of 60 degrees, which a knuckle bends back under load.
#define LEAST_LEAN 0.42F // The sine of 25 degrees. A finger nearer to the normal is poked in.
#define FINGERS_FACING                                                                             \
    0.3F                  // Below this cosine to the palm's normal, a push is across the knuckles.
#define THUMB_FACING 0.5F // Above it, the thumb is pushed aside wherever it points.

// Fingers whose tips are this near the surface together are no poke, and need hardly lean.
#define TIPS_TOGETHER 0.025F
#define LEAST_LEAN_TOGETHER 0.1F

// The half width of a face that a hand can lie on. Fingers stay shaped to take anything narrower.
#define BROAD_FACE 0.1F

#define THUMB_HEADROOM 0.01F // A thumb gives way to what comes down this near to its tip.

// Where the thumb of a flat hand points, in the palm's frame.
#define THUMB_SPREAD ((vec3){-0.6F, 0, -0.8F})

enum { BONES = 3, SEARCHES = 6 };

// The surface, in a palm's frame.
typedef struct {
    vec3 normal;
    float offset;
} level;

// A finger that can give way.
typedef struct {
    int knuckle;
    vec3 directions[BONES];
    float lengths[BONES];
    vec3 flat; // The direction of all its bones once it has.
} supple_finger;

static bool is_firm(const collision_world *collision, object_slot slot, bool on_pushable) {
    const object_state *object = object_at(collision, slot);
    vec3 half = baked_shape(collision->baked, object->shape)->half;
    int broad = (half.x >= BROAD_FACE) + (half.y >= BROAD_FACE) + (half.z >= BROAD_FACE);
    return broad >= 2 && (on_pushable || !object->pushable || object->locked);
}

int flatten_pressed_link(const proxy *proxy, const collision_world *collision, pose palm,
                         bool on_pushable) {
    uint32_t bending = 0;
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        bending |= finger_links(finger);
    int pressed = -1;
    float deepest = -TOUCH_OFF;
    for (uint32_t left = proxy->touching & bending; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        object_slot slot = proxy->contacts[link].object;
        if (slot && (!is_firm(collision, slot, on_pushable) || proxy_ignores(proxy, slot) ||
                     proxy_carries(proxy, collision, slot)))
            continue;
        mesh_hit kept = proxy_contact(proxy, collision, link).hit;
        vec3 end = pose_apply(palm, proxy->form.shape[link]);
        float depth = proxy->form.radii[link] - vec_dot(vec_sub(end, kept.point), kept.normal);
        if (depth > deepest) {
            deepest = depth;
            pressed = link;
        }
    }
    return pressed;
}

static level level_in(pose palm, const mesh_hit *plane) {
    return (level){quat_rotate(quat_inverse(palm.rotation), plane->normal),
                   vec_dot(vec_sub(plane->point, palm.position), plane->normal) + FINE_SKIN};
}

// Of a joint at `at`, over where it would rest.
static float height_of(const hand_form *form, int joint, vec3 at, level ground) {
    return vec_dot(at, ground.normal) - ground.offset - form->radii[joint];
}

static vec3 along(level ground, vec3 way) {
    return vec_unit(vec_mad(way, ground.normal, -vec_dot(way, ground.normal)), way);
}

// Returns false for a finger that stays stiff.
static bool find_supple(const hand_form *form, int finger, level ground, float lean,
                        supple_finger *found) {
    const vec3 *shape = form->shape;
    int knuckle = found->knuckle = skeleton_tip(finger) - BONES;
    for (int bone = 0; bone < BONES; bone++) {
        vec3 span = vec_sub(shape[knuckle + bone + 1], shape[knuckle + bone]);
        found->lengths[bone] = vec_length(span);
        found->directions[bone] = vec_scale(span, 1 / max_f(found->lengths[bone], 1e-6F));
    }
    vec3 chord = vec_unit(vec_sub(shape[knuckle + BONES], shape[knuckle]), THUMB_SPREAD);
    float facing = abs_f(ground.normal.y);
    if (finger == FINGER_THUMB) {
        found->flat = along(ground, vec_add(chord, THUMB_SPREAD));
        return facing > THUMB_FACING || vec_dot(chord, found->flat) > LEAST_LEAN;
    }
    if (facing < FINGERS_FACING)
        return false;
    vec3 straight = vec_unit(vec_sub(shape[knuckle], shape[knuckle - 1]), chord);
    float bend = -vec_dot(straight, ground.normal) / ground.normal.y;
    found->flat = vec_unit(vec_raise(straight, clamp_f(bend, -MOST_BEND, MOST_BEND)), straight);
    vec3 ahead = along(ground, found->flat);
    return vec_dot(found->directions[0], ahead) > lean && vec_dot(chord, ahead) > lean - LEAST_LEAN;
}

// Sets the finger's joints in `shape` to this share of the way to flat. Returns the lowest's
// height.
static float pose_finger(const hand_form *form, const supple_finger *finger, float share,
                         level ground, vec3 shape[HAND_JOINTS]) {
    vec3 at = form->shape[finger->knuckle];
    float lowest = HAND_SPAN;
    for (int bone = 0; bone < BONES; bone++) {
        int joint = finger->knuckle + bone + 1;
        vec3 way = vec_unit(vec_lerp(finger->directions[bone], finger->flat, share), finger->flat);
        shape[joint] = at = vec_mad(at, way, finger->lengths[bone]);
        lowest = min_f(lowest, height_of(form, joint, at, ground));
    }
    return lowest;
}

static float least_lean(const hand_form *form, level now) {
    int together = 0;
    for (int tip = INDEX_TIP; tip < HAND_JOINTS; tip += 5)
        together += height_of(form, tip, form->shape[tip], now) < TIPS_TOGETHER;
    return together >= 3 ? LEAST_LEAN_TOGETHER : LEAST_LEAN;
}

// How far the bending part of a finger is behind the plane.
static float depth_of(const hand_form *form, int finger, level ground) {
    float depth = -HAND_SPAN;
    for (int joint = skeleton_tip(finger) - BONES + 1; joint <= skeleton_tip(finger); joint++)
        depth = max_f(depth, -height_of(form, joint, form->shape[joint], ground));
    return depth;
}

// The height of the lowest joint once the supple fingers are flat, of those that are over `depth`
// behind the plane. Sets their bits in `supple`. Joints that are behind the plane as it is `now`
// are beyond the surface's edge.
static float lowest_when_flat(const hand_form *form, level now, level ground, float depth,
                              supple_finger fingers[HAND_FINGERS], uint32_t *supple) {
    float lowest = height_of(form, 0, form->shape[0], ground);
    float lean = least_lean(form, now);
    *supple = 0;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        int tip = skeleton_tip(finger);
        int last = tip;
        if (depth_of(form, finger, ground) <= depth) {
            last -= BONES;
        } else if (height_of(form, tip, form->shape[tip], now) > -TOUCH_OFF &&
                   find_supple(form, finger, ground, lean, &fingers[finger])) {
            vec3 shape[HAND_JOINTS];
            lowest = min_f(lowest, pose_finger(form, &fingers[finger], 1, ground, shape));
            *supple |= 1U << finger;
            last -= BONES;
        }
        for (int joint = skeleton_root(finger); joint <= last; joint++) {
            float height = height_of(form, joint, form->shape[joint], ground);
            if (height < lowest && height_of(form, joint, form->shape[joint], now) > -TOUCH_OFF)
                lowest = height;
        }
    }
    return lowest;
}

// Finds, by false position, about the least share that takes a finger from `depth` to the surface.
// Returns false if it has to leave the finger above that.
static bool pose_on_surface(const hand_form *form, const supple_finger *finger, float depth,
                            level ground, vec3 shape[HAND_JOINTS]) {
    float shares[2] = {0, 1};
    float heights[2] = {-depth, max_f(pose_finger(form, finger, 1, ground, shape), 0)};
    for (int i = 0; i < SEARCHES; i++) {
        float share = shares[0] + (shares[1] - shares[0]) * heights[0] / (heights[0] - heights[1]);
        float height = pose_finger(form, finger, share, ground, shape);
        if (abs_f(height) < FINE_SKIN / 4)
            return true;
        int side = height > 0;
        shares[side] = share;
        heights[side] = height;
        heights[!side] *= i > 0 ? 0.5F : 1; // Or one end would never move.
    }
    return pose_finger(form, finger, shares[1], ground, shape) < FINE_SKIN / 2;
}

flattening flatten_fingers(proxy *proxy, const link_obstacles *obstacles, const mesh_hit *plane,
                           pose palm) {
    const hand_form *form = &proxy->form;
    level ground = level_in(palm, plane);
    supple_finger fingers[HAND_FINGERS];
    uint32_t supple;
    float lowest = lowest_when_flat(form, level_in(form->palm, plane), ground, 0, fingers, &supple);
    flattening done = {.shortfall = max_f(-lowest, 0)};
    ground.offset -= done.shortfall;
    for (; supple; supple &= supple - 1) {
        int finger = __builtin_ctz(supple);
        float depth = depth_of(form, finger, ground);
        if (depth < FINE_SKIN)
            continue;
        vec3 shape[HAND_JOINTS];
        bool lies = pose_on_surface(form, &fingers[finger], depth, ground, shape);
        if (finger_reshape(proxy, obstacles, finger, shape) && lies &&
            (proxy->touching & finger_links(finger)))
            done.lifted |= 1U << finger;
    }
    return done;
}

float flatten_reserve(const hand_form *form, const mesh_hit *plane) {
    level ground = level_in(form->palm, plane);
    supple_finger fingers[HAND_FINGERS];
    uint32_t supple;
    return lowest_when_flat(form, ground, ground, -HAND_SPAN, fingers, &supple);
}

bool flatten_thumb_is_covered(const hand_form *now, const query_set *near,
                              const hand_form *target) {
    int ball = skeleton_root(FINGER_THUMB);
    int tip = THUMB_TIP;
    float low = pose_apply(now->palm, now->shape[ball]).y + now->radii[ball];
    float high = pose_apply(now->palm, target->shape[tip]).y + now->radii[tip];
    if (high < low)
        return false;
    // Wider once the thumb is down, so that noise does not raise it again.
    bool down = pose_apply(now->palm, now->shape[tip]).y < low;
    vec3 over = pose_apply(now->palm, target->shape[ball + 1]);
    capsule column = {{over.x, low, over.z},
                      {over.x, high + THUMB_HEADROOM, over.z},
                      now->radii[ball + 1] + (down ? 2 * TOUCH_OFF : 0)};
    for (uint32_t i = 0; i < near->count; i++) {
        object_slot slot = near->slots[i];
        if (!object_at(&near->collision, slot)->joint &&
            (object_nearest(&near->collision, slot, column, NULL) ||
             form_is_within(now, finger_links(FINGER_THUMB), -FINE_SKIN, &near->collision, slot)))
            return true;
    }
    return false;
}

void flatten_thumb(const hand_form *now, vec3 shape[HAND_JOINTS]) {
    level ground = level_in(now->palm, &(mesh_hit){.normal = {0, 1, 0}});
    supple_finger thumb;
    find_supple(now, FINGER_THUMB, ground, 0, &thumb);
    thumb.flat = along(ground, THUMB_SPREAD);
    pose_finger(now, &thumb, 1, ground, shape);
    int tip = THUMB_TIP;
    bool there = vec_distance(shape[tip], now->shape[tip]) < TOUCH_OFF;
    for (int joint = thumb.knuckle; joint <= (there ? tip : thumb.knuckle); joint++)
        shape[joint] = now->shape[joint];
}
