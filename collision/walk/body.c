#include "collision/walk/body.h"

#include "collision/geometry/planes.h"

enum { MAX_WALLS = 12, MAX_TRIES = 6 };

// The share of a slide that may go to restoring the skin.
#define EASING 0.02F

// A glide goes round an edge by planes, which are true to it for about this far.
#define GLIDE_STRIDE 0.05F

// What a stride has met so far, as limits on its level motion.
typedef struct {
    plane planes[MAX_WALLS];
    int count;
} wall_list;

// All that a stride changes of a body, so that it can be taken back.
typedef struct {
    vec3 feet;
    float fall_speed;
    bool grounded;
    object_slot ground;
    uint32_t touching;
    contact up, down;
} footing;

static footing footing_of(const body *body) {
    const bump_result *bump = &body->bump;
    return (footing){body->feet,     body->fall_speed,    body->grounded,       body->ground,
                     bump->touching, bump->hits[BUMP_UP], bump->hits[BUMP_DOWN]};
}

static void return_to(body *body, const footing *before) {
    body->feet = before->feet;
    body->fall_speed = before->fall_speed;
    body->grounded = before->grounded;
    body->ground = before->ground;
    body->bump.touching = before->touching;
    body->bump.hits[BUMP_UP] = before->up;
    body->bump.hits[BUMP_DOWN] = before->down;
}

static footprint footprint_at(const baked_scene *baked, vec3 feet, float below, float above) {
    return (footprint){.x = feet.x,
                       .z = feet.z,
                       .radius = baked->walk.radius * FOOTPRINT_SHARE,
                       .low = feet.y - below,
                       .high = feet.y + above,
                       .min_up = baked->min_up};
}

// Finds the doors that the body or its segments could meet within `travel` of where it is.
static inline void near_body(body_query *query, const body *body, const body_space *space,
                             float travel) {
    const walk_settings *walk = &space->baked->walk;
    query->cache = space->cache;
    query->body = body_capsule(walk, body->feet, body->height);
    query_set_start(&query->solid, &space->doors, baked_statics(space->baked, FILTER_BODY));
    query->solid.collision.baked = space->baked;
    query->solid.skin = BODY_SKIN;
    if (space->doors.joint_count == 0)
        return;
    float side = max_f(walk->radius, max_f(walk->bump_width, walk->bump_length) / 2) + travel;
    float tall = max_f(walk->bump_height, BODY_MAX_HEIGHT) / 2 + walk->step + walk->radius + travel;
    vec3 middle = body_middle(walk, body->feet, body->height);
    query_set_add_barriers(&query->solid, (capsule){vec_raise(middle, -tall),
                                                    vec_raise(middle, tall), side + STEP_MARGIN});
}

// What an upright capsule may meet on its way.
FORCED_INLINE_IF_NATIVE const query_set *in_the_way(body_query *query, capsule shape, vec3 motion) {
    vec3 zero = {0, 0, 0};
    region axis = {vec_add(shape.a, vec_min(motion, zero)),
                   vec_add(shape.b, vec_max(motion, zero))};
    return body_query_trunk(query, axis, shape.radius + 2 * BODY_SKIN);
}

static inline const query_set *in_line(body_query *query, vec3 low, vec3 high, float radius) {
    return body_query_column(query, (region){low, high}, radius + BODY_SKIN);
}

static void report(const body_space *space, vec3 feet, float height, bool swept) {
    if (space->observer)
        space->observer->notice(space->observer, feet, height, swept);
}

FORCED_INLINE_IF_NATIVE bool sweep_by(body_query *query, capsule shape, vec3 motion,
                                      mesh_hit *hit) {
    const query_set *solid = in_the_way(query, shape, motion);
    contact met;
    if (query_set_is_empty(solid) ||
        !query_set_sweep(solid, shape, vec_add(shape.a, motion), vec_add(shape.b, motion), &met))
        return false;
    *hit = met.hit;
    return true;
}

// The plane that leaves `shape` a skin short of what it hit.
static plane plane_of(capsule shape, const mesh_hit *hit) {
    float distance = min_f(vec_dot(vec_sub(shape.a, hit->point), hit->normal),
                           vec_dot(vec_sub(shape.b, hit->point), hit->normal));
    return (plane){hit->normal, shape.radius + BODY_SKIN - distance};
}

// How much of a motion brings `shape` to rest at what it hit.
static float share_before(capsule shape, vec3 motion, const mesh_hit *hit) {
    plane limit = plane_of(shape, hit);
    return clamp_f(limit.least / min_f(vec_dot(limit.normal, motion), -1e-12F), 0, hit->t);
}

// Adds the limit that a plane puts on level motion.
static void add_wall(wall_list *walls, plane limit) {
    float lean = vec_length(vec_level(limit.normal));
    if (lean > 1e-4F && walls->count < MAX_WALLS)
        walls->planes[walls->count++] =
            (plane){vec_scale(vec_level(limit.normal), 1 / lean), limit.least / lean};
}

static bool lies_over(const body_query *query, uint32_t triangle, vec3 point) {
    const packet *faces = bvh_packet(&query->solid.statics, triangle / PACKET_SIZE);
    unsigned lane = triangle % PACKET_SIZE;
    for (unsigned k = 0; k < 3; k++) {
        vec3 corner = packet_corner(faces, lane, k);
        vec3 edge = vec_sub(packet_corner(faces, lane, (k + 1) % 3), corner);
        if (vec_dot(vec_cross(edge, vec_sub(point, corner)), packet_normal(faces, lane)) < 0)
            return false;
    }
    return true;
}

// Walls that the level segments found the body resting on. Sliding starts from these, which spares
// the sweep that would find them again. A segment may also meet a triangle whose plane the body
// touches somewhere beyond the triangle's edges, and that is no wall.
static void seed_walls(wall_list *walls, const body *body, const walk_settings *walk,
                       body_query *query) {
    vec3 middle = body_middle(walk, body->feet, body->height);
    for (bump_segment segment = BUMP_LEFT; segment <= BUMP_BACK; segment++) {
        if (!bump_touches(&body->bump, segment) || body->bump.hits[segment].object)
            continue;
        const mesh_hit *hit = &body->bump.hits[segment].hit;
        plane limit = plane_of((capsule){middle, middle, walk->radius}, hit);
        if (limit.least > -BODY_SKIN / 8 && limit.least <= BODY_SKIN &&
            lies_over(query, hit->triangle, middle))
            add_wall(walls, limit);
    }
}

// A body within the skin of a wall eases back out, but only while it slides: pushed out when it
// stands against the wall, it would step in again and tremble.
static bool slide_along(const plane *planes, int count, vec3 wanted, vec3 *motion) {
    *motion = wanted;
    if (count <= 0)
        return true;
    plane eased[MAX_WALLS];
    bool too_near = false;
    for (int i = 0; i < count; i++) {
        eased[i] = (plane){planes[i].normal, min_f(planes[i].least, 0)};
        too_near |= planes[i].least > BODY_SKIN / 8;
    }
    if (!planes_solve(eased, count, wanted, motion))
        return false;
    if (!too_near)
        return true;
    float most = EASING * vec_length(*motion);
    for (int i = 0; i < count; i++)
        eased[i].least = min_f(planes[i].least, most);
    vec3 outward;
    if (planes_solve(eased, count, wanted, &outward) && vec_distance(outward, *motion) <= 4 * most)
        *motion = outward;
    return true;
}

// What a body can stand on, and its height.
typedef struct {
    float height;
    object_slot object;
} support;

// As bvh_ground, for the objects around.
static bool feel_objects(body_query *query, footprint foot, support *found) {
    vec3 top = {foot.x, foot.high + foot.radius, foot.z};
    vec3 bottom = {foot.x, foot.low + foot.radius - LEVEL_GROUND, foot.z};
    contact met;
    query->solid.statics.top_count = 0;
    if (!query_set_sweep(&query->solid, (capsule){top, top, foot.radius}, bottom, bottom, &met) ||
        met.hit.normal.y < foot.min_up)
        return false;
    *found = (support){met.hit.point.y - foot.radius * (1 - met.hit.normal.y), met.object};
    return true;
}

// A turntable may be modelled flush with a floor that has no hole for it.
static object_slot object_flush_with(body_query *query, vec3 point) {
    contact hits[2];
    query->solid.statics.top_count = 0;
    return query_set_line(&query->solid, vec_raise(point, LEVEL_GROUND), (vec3){0, -1, 0},
                          2 * LEVEL_GROUND, 0, hits) &
                   1
               ? hits[0].object
               : 0;
}

// Finds the ground for a body that has moved to `moved->feet`, up to `below` lower or a step
// higher.
FORCED_INLINE_IF_NATIVE bool find_support(body *moved, const baked_scene *baked, body_query *query,
                                          float below, bool careful, support *ground) {
    const walk_settings *walk = &baked->walk;
    float feet = moved->feet.y;
    float above = walk->step + STEP_MARGIN;
    vec3 middle = body_middle(walk, moved->feet, moved->height);
    float half = walk->bump_height / 2;
    bump_cast_upright(&moved->bump,
                      in_line(query, vec_raise(middle, -half), vec_raise(middle, half), 0), walk,
                      middle);
    const mesh_hit *down = &moved->bump.hits[BUMP_DOWN].hit;
    bool seen = bump_touches(&moved->bump, BUMP_DOWN) && down->normal.y >= baked->min_up &&
                down->point.y >= feet - below && down->point.y <= feet + above;
    *ground = (support){down->point.y, moved->bump.hits[BUMP_DOWN].object};
    if (seen && !ground->object && query->solid.count > 0)
        ground->object = object_flush_with(query, down->point);
    if (seen && !careful && down->point.y >= feet - LEVEL_GROUND)
        return true;

    // The segment may have fallen past an edge, between treads or through a grating.
    support felt = {.object = 0};
    footprint foot = footprint_at(baked, moved->feet, below, above);
    const query_set *under =
        in_line(query, vec_raise(moved->feet, -below), vec_raise(moved->feet, above), foot.radius);
    if (bvh_ground(&under->statics, foot, &felt.height) &&
        (!seen || felt.height > ground->height + LEVEL_GROUND)) {
        *ground = felt;
        seen = true;
    }
    // A ball lies higher on a slope than the point under its middle, which is no second ground.
    if (query->solid.count > 0 && feel_objects(query, foot, &felt) &&
        (!seen || felt.height > ground->height +
                                    (felt.object == ground->object ? foot.radius : LEVEL_GROUND))) {
        *ground = felt;
        seen = true;
    }
    return seen;
}

// The part of a motion that `shape` can make with next to no skin. A stride may happen to end that
// near to a soffit, so whoever goes back must be able to get as near.
static vec3 closest_way(body_query *query, capsule shape, vec3 motion, mesh_hit *hit) {
    query->solid.skin = BODY_SKIN / 32;
    bool stopped = sweep_by(query, shape, motion, hit);
    query->solid.skin = BODY_SKIN;
    return stopped ? vec_scale(motion, hit->t) : motion;
}

// A stride goes level and then up, so it may pass under a soffit that the body would meet on its
// way down again. So the way back is tried too: level as far as it goes, then down, and so on.
static bool can_retrace(const body *moved, const walk_settings *walk, body_query *query,
                        vec3 motion, float rise, mesh_hit *hit) {
    vec3 feet = vec_raise(moved->feet, rise);
    vec3 back = vec_scale(motion, -1);
    for (int drops = 0; drops < MAX_TRIES; drops++) {
        vec3 made = closest_way(query, body_capsule(walk, feet, moved->height), back, hit);
        if (vec_equal(made, back))
            return true;
        feet = vec_add(feet, made);
        back = vec_sub(back, made);
        vec3 top = vec_raise(feet, LEVEL_GROUND);
        float range = top.y - moved->feet.y;
        contact floor[2];
        bool found = query_set_line(in_line(query, vec_raise(top, -range), top, 0), top,
                                    (vec3){0, -1, 0}, range, 0, floor) &
                     1;
        float lower = found ? floor[0].hit.point.y : moved->feet.y;
        if (lower > feet.y - LEVEL_GROUND)
            break;
        feet.y = lower;
    }
    return false;
}

// Follows the ground after the level `motion`. Returns false, with the way that it faces, when the
// new place refuses the body: a slope too steep, or a step with too little headroom over it.
static bool follow_ground(body *moved, const baked_scene *baked, body_query *query, vec3 motion,
                          bool careful, vec3 *refusal) {
    const walk_settings *walk = &baked->walk;
    float below = moved->grounded ? walk->step + STEP_MARGIN : 0;
    support found;
    if (!find_support(moved, baked, query, below, careful, &found)) {
        const mesh_hit *down = &moved->bump.hits[BUMP_DOWN].hit;
        moved->grounded = false;
        *refusal = down->normal;
        return !bump_touches(&moved->bump, BUMP_DOWN) ||
               down->point.y <= moved->feet.y + LEVEL_GROUND;
    }
    float ground = found.height;
    capsule shape = body_capsule(walk, moved->feet, moved->height);
    vec3 rise = {0, ground - moved->feet.y, 0};
    mesh_hit hit;
    if (abs_f(rise.y) < 1e-5F) {
        ground = moved->feet.y; // Rounding alone: a level floor stays exactly level.
    } else if (rise.y < 0) {
        if (sweep_by(query, shape, rise, &hit))
            ground = moved->feet.y + rise.y * share_before(shape, rise, &hit);
    } else if (sweep_by(query, shape, rise, &hit) ||
               (rise.y > LEVEL_GROUND && !can_retrace(moved, walk, query, motion, rise.y, &hit))) {
        // What the footprint felt may only be beside the way, as a kerb is.
        *refusal = hit.normal;
        return careful && follow_ground(moved, baked, query, motion, false, refusal);
    }
    moved->feet.y = ground;
    moved->grounded = true;
    moved->ground = found.object;
    moved->fall_speed = 0;
    return true;
}

// One stride: proposes a motion within the walls met so far, and takes it only if a sweep agrees.
static bool stride(body *body, const baked_scene *baked, body_query *query, const footing *before,
                   vec3 wanted) {
    capsule shape = body_capsule(&baked->walk, body->feet, body->height);
    wall_list walls;
    walls.count = 0;
    if (body->bump.touching & ~BUMP_UPRIGHT)
        seed_walls(&walls, body, &baked->walk, query);
    for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
        vec3 slid;
        if (walls.count > 0 && !slide_along(walls.planes, walls.count, wanted, &slid))
            return false;
        vec3 motion = walls.count > 0 ? slid : wanted;
        bool stopped = vec_length2(motion) < 1e-10F;
        mesh_hit hit;
        if (!stopped && sweep_by(query, shape, motion, &hit)) {
            add_wall(&walls, plane_of(shape, &hit));
            continue;
        }
        if (!stopped)
            body->feet = vec_add(body->feet, motion);
        vec3 refusal;
        if (follow_ground(body, baked, query, motion, walls.count > 0, &refusal))
            return !vec_equal(body->feet, before->feet);
        return_to(body, before);
        if (stopped)
            return false;
        if (vec_dot(vec_level(refusal), motion) > -1e-3F * vec_length(motion))
            refusal = vec_unit(vec_scale(motion, -1), refusal);
        add_wall(&walls, (plane){refusal, 0});
    }
    return false;
}

// Brings a body whose footprint is perched on an edge down to the ground under its middle.
static bool step_down(body *body, const baked_scene *baked, body_query *query) {
    const mesh_hit *down = &body->bump.hits[BUMP_DOWN].hit;
    vec3 drop = {0, down->point.y - body->feet.y, 0};
    mesh_hit hit;
    if (!body->grounded || !bump_touches(&body->bump, BUMP_DOWN) || drop.y > -LEVEL_GROUND ||
        drop.y < -baked->walk.step - STEP_MARGIN || down->normal.y < baked->min_up ||
        sweep_by(query, body_capsule(&baked->walk, body->feet, body->height), drop, &hit))
        return false;
    body->feet.y = down->point.y;
    body->ground = body->bump.hits[BUMP_DOWN].object;
    return true;
}

// At the edge of a step, the head may meet a lintel that it clears from the step below. Goes up to
// that, steps down and takes the rest of the stride, if that goes further. `via` is where it
// landed.
static bool stride_from_below(body *body, const baked_scene *baked, body_query *query,
                              const footing *before, vec3 wanted, vec3 *via) {
    const walk_settings *walk = &baked->walk;
    float least = vec_level_distance(before->feet, body->feet) + vec_length(wanted) / 4;
    struct body lower = *body;
    return_to(&lower, before);
    mesh_hit hit;
    vec3 made = closest_way(query, body_capsule(walk, lower.feet, lower.height), wanted, &hit);
    lower.feet = vec_add(lower.feet, made);
    support ground;
    if (!lower.grounded || !find_support(&lower, baked, query, walk->step, false, &ground) ||
        !step_down(&lower, baked, query))
        return false;
    footing below = footing_of(&lower);
    if (!stride(&lower, baked, query, &below, vec_sub(wanted, made)) ||
        vec_level_distance(before->feet, lower.feet) <= least)
        return false;
    *body = lower;
    *via = below.feet;
    return true;
}

// Takes a stride, and adds its level length to `gone`. Returns whether the body moved.
static bool advance(body *body, const body_space *space, vec3 wanted, float *gone) {
    body_query query;
    near_body(&query, body, space, space->baked->walk.radius * FOOTPRINT_SHARE);
    footing before = footing_of(body);
    vec3 from = body->feet;
    bool moved = stride(body, space->baked, &query, &before, wanted);
    if (vec_level_distance(from, body->feet) < vec_length(wanted) / 2 &&
        stride_from_below(body, space->baked, &query, &before, wanted, &from)) {
        report(space, (vec3){from.x, before.feet.y, from.z}, body->height, true);
        report(space, from, body->height, true);
        *gone += vec_level_distance(before.feet, from);
        moved = true;
    }
    report(space, (vec3){body->feet.x, from.y, body->feet.z}, body->height, true);
    report(space, body->feet, body->height, true);
    *gone += vec_level_distance(from, body->feet);
    return moved;
}

float body_walk(body *body, const body_space *space, vec3 motion) {
    float distance = vec_length(motion);
    if (distance < 1e-5F)
        return 0;
    // Each stride looks at the ground again, so none may be longer than the footprint can feel.
    float longest = space->baked->walk.radius * FOOTPRINT_SHARE;
    int strides = 1;
    vec3 each = motion;
    if (distance >= longest) {
        strides += (int)(distance / longest);
        each = vec_scale(motion, 1 / (float)strides);
    }
    float gone = 0;
    for (int i = 0; i < strides; i++) {
        float floor = body->feet.y;
        float due = gone + vec_length(each);
        if (!advance(body, space, each, &gone))
            break;
        // On steep stairs the capsule meets the tread after next; once up, it can finish the
        // stride.
        if (body->feet.y > floor + LEVEL_GROUND && due - gone > BODY_SKIN)
            advance(body, space, vec_limit(each, due - gone), &gone);
    }
    return gone;
}

// Drops by up to `depth`, sliding off whatever the capsule or the feet land on.
static vec3 slide_down(const body *body, const baked_scene *baked, body_query *query, float depth) {
    float toes = baked->walk.radius * FOOTPRINT_SHARE;
    vec3 ball = vec_raise(body->feet, toes);
    capsule shapes[2] = {body_capsule(&baked->walk, body->feet, body->height), {ball, ball, toes}};
    plane planes[MAX_TRIES];
    vec3 motion;
    for (int count = 0; count < MAX_TRIES; count++) {
        if (!slide_along(planes, count, (vec3){0, -depth, 0}, &motion))
            break;
        mesh_hit hit;
        int blocked = 0;
        while (blocked < 2 && !sweep_by(query, shapes[blocked], motion, &hit))
            blocked++;
        if (blocked == 2)
            return motion;
        planes[count] = plane_of(shapes[blocked], &hit);
    }
    return (vec3){0, 0, 0};
}

// The part of `wanted` that the capsule can make.
static vec3 glide_once(body *body, const body_space *space, vec3 wanted) {
    body_query query;
    near_body(&query, body, space, vec_length(wanted));
    capsule shape = body_capsule(&space->baked->walk, body->feet, body->height);
    // Nothing here stops the feet, so an overhang must not turn the motion down into a floor.
    plane planes[1 + MAX_TRIES] = {{{0, 1, 0}, min_f(wanted.y, 0)}};
    vec3 motion;
    for (int count = 1; count <= MAX_TRIES && slide_along(planes, count, wanted, &motion);
         count++) {
        mesh_hit hit;
        if (!sweep_by(&query, shape, motion, &hit))
            return motion;
        planes[count] = plane_of(shape, &hit);
    }
    return (vec3){0, 0, 0};
}

static void shift(body *body, const body_space *space, vec3 motion) {
    body->feet = vec_add(body->feet, motion);
    body->bump.touching = 0;
    report(space, body->feet, body->height, true);
}

void body_glide(body *body, const body_space *space, vec3 motion) {
    int strides = 1 + (int)(vec_length(motion) / GLIDE_STRIDE);
    vec3 each = vec_scale(motion, 1 / (float)strides);
    for (int i = 0; i < strides && vec_length2(each) > 0; i++) {
        vec3 made = glide_once(body, space, each);
        if (vec_length2(made) == 0)
            break;
        shift(body, space, made);
    }
}

void body_nudge(body *body, const body_space *space, vec3 motion) {
    if (body_can_shift(body, space, motion, 0))
        shift(body, space, motion);
}

bool body_feel_ground(body *body, const body_space *space, float below, float *height,
                      object_slot *object) {
    body_query query;
    near_body(&query, body, space, max_f(below, 0));
    support ground;
    if (!find_support(body, space->baked, &query, below, true, &ground))
        return false;
    *height = ground.height;
    *object = ground.object;
    return true;
}

// Whoever drops from a step on a wagon is still on the wagon.
static bool is_over(const object_state *object, vec3 feet) {
    region above = object->box;
    above.high.y = feet.y;
    return region_contains(above, (region){feet, feet});
}

void body_fall(body *body, const body_space *space, float dt) {
    if (body->grounded)
        return;
    while (body->ground && !is_over(object_at(&space->doors, body->ground), body->feet))
        body->ground = object_at(&space->doors, body->ground)->parent;
    const baked_scene *baked = space->baked;
    float speed = min_f(body->fall_speed + GRAVITY * dt, FALL_MAX_SPEED);
    float depth = (body->fall_speed + speed) / 2 * dt;
    body_query query;
    near_body(&query, body, space, depth);
    support ground;
    if (find_support(body, baked, &query, depth, true, &ground)) {
        capsule shape = body_capsule(&baked->walk, body->feet, body->height);
        mesh_hit hit;
        if (!sweep_by(&query, shape, (vec3){0, ground.height - body->feet.y, 0}, &hit)) {
            body->feet.y = ground.height;
            body->ground = ground.object;
            body->fall_speed = 0;
            body->grounded = true;
            report(space, body->feet, body->height, true);
            return;
        }
    }
    vec3 motion = slide_down(body, baked, &query, depth);
    body->feet = vec_add(body->feet, motion);
    report(space, body->feet, body->height, true);
    // Wedged between steep sides, or perched on a rail: that is standing too.
    body->grounded = depth > BODY_SKIN && motion.y > -depth / 100;
    body->fall_speed = body->grounded ? 0 : speed;
}

void body_resize(body *body, const body_space *space, float height) {
    const walk_settings *walk = &space->baked->walk;
    height = max_f(min_f(height, BODY_MAX_HEIGHT), body_min_height(walk));
    if (height > body->height && bump_touches(&body->bump, BUMP_UP) &&
        !body->bump.hits[BUMP_UP].object) {
        float headroom = body->bump.hits[BUMP_UP].hit.point.y - body->feet.y - BODY_SKIN;
        height = clamp_f(headroom, body->height, height);
    }
    if (height > body->height) {
        body_query query;
        near_body(&query, body, space, height - body->height);
        vec3 top = vec_raise(body->feet, body->height - walk->radius);
        capsule crown = {top, top, walk->radius};
        vec3 growth = {0, height - body->height, 0};
        mesh_hit hit;
        // The sweep also stops at an edge that the crown would pass within its skin.
        if (sweep_by(&query, crown, growth, &hit) &&
            query_set_overlaps(in_the_way(&query, crown, growth),
                               (capsule){top, vec_add(top, growth), walk->radius}))
            height = body->height + growth.y * share_before(crown, growth, &hit);
    }
    body->height = height;
    report(space, body->feet, height, true);
}

bool body_can_shift(const body *body, const body_space *space, vec3 motion, object_slot except) {
    body_query query;
    near_body(&query, body, space, vec_length(motion));
    query_set_remove_parts(&query.solid, except);
    mesh_hit hit;
    return !sweep_by(&query, body_capsule(&space->baked->walk, body->feet, body->height), motion,
                     &hit);
}

void body_ride(body *body, const body_space *space, const motion *by) {
    body->feet = motion_point(by, body->feet);
    for (bump_segment segment = 0; segment < BUMP_SEGMENTS; segment++) {
        contact *met = &body->bump.hits[segment];
        if (bump_touches(&body->bump, segment) && met->object)
            met->hit.point = motion_point(by, met->hit.point);
        else
            body->bump.touching &= ~(1U << segment);
    }
    report(space, body->feet, body->height, true);
}

bool body_is_alone_on(const body *body, const body_space *space, object_slot machine) {
    const walk_settings *walk = &space->baked->walk;
    body_query query;
    near_body(&query, body, space, 0);
    query_set_remove_parts(&query.solid, machine);
    vec3 middle = body_middle(walk, body->feet, body->height);
    capsule column = {vec_min(vec_raise(middle, -walk->bump_height / 2),
                              vec_raise(body->feet, -walk->step - STEP_MARGIN)),
                      vec_raise(middle, walk->bump_height / 2), walk->radius * FOOTPRINT_SHARE};
    const query_set *solid = in_line(&query, column.a, column.b, column.radius);
    return query_set_is_empty(solid) || !query_set_overlaps(solid, column);
}

void body_settle(body *body, const body_space *space) {
    if (!body->grounded)
        return;
    body_query query;
    near_body(&query, body, space, 0);
    footing before = footing_of(body);
    vec3 refusal;
    if (!follow_ground(body, space->baked, &query, (vec3){0, 0, 0}, false, &refusal))
        return_to(body, &before);
    if (body->feet.y != before.feet.y)
        report(space, body->feet, body->height, true);
}

void body_feel(body *body, const body_space *space, quat head) {
    const walk_settings *walk = &space->baked->walk;
    body_query query;
    near_body(&query, body, space, 0);
    vec3 middle = body_middle(walk, body->feet, body->height);
    float side = max_f(walk->bump_width, walk->bump_length) / 2 + BODY_SKIN;
    const query_set *around = body_query_trunk(&query, (region){middle, middle}, side);
    if (query_set_is_empty(around))
        body->bump.touching &= BUMP_UPRIGHT;
    else
        bump_cast_level(&body->bump, around, walk, middle, bump_facing(head));
}

bool body_find_ground(const baked_scene *baked, vec3 *point, float range) {
    mesh_bvh statics = baked_statics(baked, FILTER_BODY);
    float ground;
    if (!bvh_ground(&statics, footprint_at(baked, *point, range, range), &ground))
        return false;
    point->y = ground;
    // The range may have ended just under a platform, and a footprint sinks a little into a ridge.
    float step = baked->walk.step + STEP_MARGIN;
    for (int tier = 0; tier < MAX_TRIES; tier++) {
        mesh_hit hits[2];
        if (!(bvh_line(&statics, vec_raise(*point, step), (vec3){0, -1, 0}, step - LEVEL_GROUND, 0,
                       hits) &
              1))
            return true;
        if (hits[0].normal.y < baked->min_up)
            break;
        point->y = hits[0].point.y;
    }
    return false;
}

bool body_fits(const baked_scene *baked, vec3 feet, float height) {
    mesh_bvh statics = baked_statics(baked, FILTER_BODY);
    return !bvh_overlaps(&statics, body_capsule(&baked->walk, feet, height));
}

void body_place(body *body, const body_space *space, vec3 feet) {
    *body = (struct body){.feet = feet, .height = body_min_height(&space->baked->walk)};
    body_query query;
    near_body(&query, body, space, 0);
    support ground;
    body->grounded = find_support(body, space->baked, &query, LEVEL_GROUND, true, &ground);
    body->ground = body->grounded ? ground.object : 0;
    report(space, feet, body->height, false);
}
