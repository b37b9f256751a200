#include "collision/walk/body.h"

#include "collision/geometry/planes.h"

enum { MAX_WALLS = 12, MAX_TRIES = 6 };

// The share of a slide that may go to restoring the skin.
#define EASING 0.02F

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
    uint32_t touching;
    contact up, down;
} footing;

static footing footing_of(const body *walker) {
    const bump_result *bump = &walker->bump;
    return (footing){walker->feet,   walker->fall_speed,  walker->grounded,
                     bump->touching, bump->hits[BUMP_UP], bump->hits[BUMP_DOWN]};
}

static void return_to(body *walker, const footing *before) {
    walker->feet = before->feet;
    walker->fall_speed = before->fall_speed;
    walker->grounded = before->grounded;
    walker->bump.touching = before->touching;
    walker->bump.hits[BUMP_UP] = before->up;
    walker->bump.hits[BUMP_DOWN] = before->down;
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
static inline void near_body(nearby *near, const body *walker, const body_space *space,
                             float travel) {
    const walk_settings *walk = &space->baked->walk;
    near->cache = space->cache;
    near->body = body_capsule(walk, walker->feet, walker->height);
    query_set_start(&near->solid, space->doors, baked_statics(space->baked, LAYER_BODY));
    near->solid.all.baked = space->baked;
    near->solid.skin = BODY_SKIN;
    if (space->doors.joint_count == 0)
        return;
    float side = max_f(walk->radius, max_f(walk->bump_width, walk->bump_length) / 2) + travel;
    float tall = max_f(walk->bump_height, BODY_MAX_HEIGHT) / 2 + walk->step + walk->radius + travel;
    vec3 middle = body_middle(walk, walker->feet, walker->height);
    query_set_add_barriers(&near->solid, (capsule){vec_raise(middle, -tall),
                                                   vec_raise(middle, tall), side + STEP_MARGIN});
}

// What an upright capsule may meet on its way.
static inline __attribute__((always_inline)) const query_set *
in_the_way(nearby *near, capsule shape, vec3 motion) {
    vec3 zero = {0, 0, 0};
    region axis = {vec_add(shape.a, vec_min(motion, zero)),
                   vec_add(shape.b, vec_max(motion, zero))};
    return nearby_trunk(near, axis, shape.radius + 2 * BODY_SKIN);
}

static inline const query_set *in_line(nearby *near, vec3 low, vec3 high, float radius) {
    return nearby_column(near, (region){low, high}, radius + BODY_SKIN);
}

static void report(const body_space *space, vec3 feet, float height, bool swept) {
    if (space->observer)
        space->observer->notice(space->observer, feet, height, swept);
}

static inline __attribute__((always_inline)) bool sweep_by(nearby *near, capsule shape, vec3 motion,
                                                           mesh_hit *hit) {
    const query_set *solid = in_the_way(near, shape, motion);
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

static bool lies_over(const nearby *near, uint32_t triangle, vec3 point) {
    const packet *faces = &near->solid.statics.packets[triangle / PACKET_SIZE];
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
static void seed_walls(wall_list *walls, const body *walker, const walk_settings *walk,
                       nearby *near) {
    vec3 middle = body_middle(walk, walker->feet, walker->height);
    for (bump_segment segment = BUMP_LEFT; segment <= BUMP_BACK; segment++) {
        if (!bump_touches(&walker->bump, segment) || walker->bump.hits[segment].object)
            continue;
        const mesh_hit *hit = &walker->bump.hits[segment].hit;
        plane limit = plane_of((capsule){middle, middle, walk->radius}, hit);
        if (limit.least > -BODY_SKIN / 8 && limit.least <= BODY_SKIN &&
            lies_over(near, hit->triangle, middle))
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

// Finds the ground for a body that has moved to `moved->feet`, up to `below` lower or a step
// higher.
static inline __attribute__((always_inline)) bool find_support(body *moved,
                                                               const baked_scene *baked,
                                                               nearby *near, float below,
                                                               bool careful, float *ground) {
    const walk_settings *walk = &baked->walk;
    float feet = moved->feet.y;
    float above = walk->step + STEP_MARGIN;
    vec3 middle = body_middle(walk, moved->feet, moved->height);
    float half = walk->bump_height / 2;
    bump_cast_upright(&moved->bump,
                      in_line(near, vec_raise(middle, -half), vec_raise(middle, half), 0), walk,
                      middle);
    const mesh_hit *down = &moved->bump.hits[BUMP_DOWN].hit;
    bool seen = bump_touches(&moved->bump, BUMP_DOWN) && down->normal.y >= baked->min_up &&
                down->point.y >= feet - below && down->point.y <= feet + above;
    *ground = down->point.y;
    if (seen && !careful && down->point.y >= feet - LEVEL_GROUND)
        return true;

    // The segment may have fallen past an edge, between treads or through a grating.
    float felt;
    footprint foot = footprint_at(baked, moved->feet, below, above);
    const query_set *under =
        in_line(near, vec_raise(moved->feet, -below), vec_raise(moved->feet, above), foot.radius);
    if (!bvh_ground(&under->statics, foot, &felt))
        return seen;
    if (!seen || felt > *ground + LEVEL_GROUND)
        *ground = felt;
    return true;
}

// A body that steps up may find itself under a sloping ceiling that it passed beneath. It has to be
// able to crouch and go back, which is certain unless it was crouching that low already.
static bool can_retrace(const body *moved, const walk_settings *walk, nearby *near, vec3 motion,
                        float rise, mesh_hit *hit) {
    vec3 lift = {0, rise + 4 * BODY_SKIN, 0};
    if (rise < LEAST_STEP || moved->height >= body_min_height(walk) + lift.y)
        return true;
    capsule ball = body_capsule(walk, moved->feet, body_min_height(walk));
    capsule lifted = {vec_add(ball.a, lift), vec_add(ball.b, lift), ball.radius};
    return !sweep_by(near, ball, lift, hit) && !sweep_by(near, lifted, vec_scale(motion, -1), hit);
}

// Follows the ground after the level `motion`. Returns false, with the way that it faces, when the
// new place refuses the body: a slope too steep, or a step with too little headroom over it.
static bool follow_ground(body *moved, const baked_scene *baked, nearby *near, vec3 motion,
                          bool careful, vec3 *refusal) {
    const walk_settings *walk = &baked->walk;
    float below = moved->grounded ? walk->step + STEP_MARGIN : 0;
    float ground;
    if (!find_support(moved, baked, near, below, careful, &ground)) {
        const mesh_hit *down = &moved->bump.hits[BUMP_DOWN].hit;
        moved->grounded = false;
        *refusal = down->normal;
        return !bump_touches(&moved->bump, BUMP_DOWN) ||
               down->point.y <= moved->feet.y + LEVEL_GROUND;
    }
    capsule shape = body_capsule(walk, moved->feet, moved->height);
    vec3 rise = {0, ground - moved->feet.y, 0};
    mesh_hit hit;
    if (abs_f(rise.y) < 1e-5F) {
        ground = moved->feet.y; // Rounding alone: a level floor stays exactly level.
    } else if (rise.y < 0) {
        if (sweep_by(near, shape, rise, &hit))
            ground = moved->feet.y + rise.y * share_before(shape, rise, &hit);
    } else if (sweep_by(near, shape, rise, &hit) ||
               !can_retrace(moved, walk, near, motion, rise.y, &hit)) {
        // What the footprint felt may only be beside the way, as a kerb is.
        *refusal = hit.normal;
        return careful && follow_ground(moved, baked, near, motion, false, refusal);
    }
    moved->feet.y = ground;
    moved->grounded = true;
    moved->fall_speed = 0;
    return true;
}

// One stride: proposes a motion within the walls met so far, and takes it only if a sweep agrees.
static bool stride(body *walker, const baked_scene *baked, nearby *near, const footing *before,
                   vec3 wanted) {
    capsule shape = body_capsule(&baked->walk, walker->feet, walker->height);
    wall_list walls;
    walls.count = 0;
    if (walker->bump.touching & ~BUMP_UPRIGHT)
        seed_walls(&walls, walker, &baked->walk, near);
    for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
        vec3 slid;
        if (walls.count > 0 && !slide_along(walls.planes, walls.count, wanted, &slid))
            return false;
        vec3 motion = walls.count > 0 ? slid : wanted;
        bool stopped = vec_length2(motion) < 1e-10F;
        mesh_hit hit;
        if (!stopped && sweep_by(near, shape, motion, &hit)) {
            add_wall(&walls, plane_of(shape, &hit));
            continue;
        }
        if (!stopped)
            walker->feet = vec_add(walker->feet, motion);
        vec3 refusal;
        if (follow_ground(walker, baked, near, motion, walls.count > 0, &refusal))
            return !vec_equal(walker->feet, before->feet);
        return_to(walker, before);
        if (stopped)
            return false;
        if (vec_dot(vec_level(refusal), motion) > -1e-3F * vec_length(motion))
            refusal = vec_unit(vec_scale(motion, -1), refusal);
        add_wall(&walls, (plane){refusal, 0});
    }
    return false;
}

// Brings a body whose footprint is perched on an edge down to the ground under its middle.
static bool step_down(body *walker, const baked_scene *baked, nearby *near) {
    const mesh_hit *down = &walker->bump.hits[BUMP_DOWN].hit;
    vec3 drop = {0, down->point.y - walker->feet.y, 0};
    mesh_hit hit;
    if (!walker->grounded || !bump_touches(&walker->bump, BUMP_DOWN) || drop.y > -LEVEL_GROUND ||
        drop.y < -baked->walk.step - STEP_MARGIN || down->normal.y < baked->min_up ||
        sweep_by(near, body_capsule(&baked->walk, walker->feet, walker->height), drop, &hit))
        return false;
    walker->feet.y = down->point.y;
    return true;
}

// Perched on the edge of a step, the head may meet a lintel that it clears from the step below.
// Takes the stride again from there, if that goes further, and then moves `from` there too.
static bool stride_from_below(body *walker, const baked_scene *baked, nearby *near,
                              const footing *before, vec3 wanted, vec3 *from) {
    float least = vec_level_distance(*from, walker->feet) + vec_length(wanted) / 4;
    body lower = *walker;
    return_to(&lower, before);
    if (!step_down(&lower, baked, near))
        return false;
    footing below = footing_of(&lower);
    if (!stride(&lower, baked, near, &below, wanted) ||
        vec_level_distance(*from, lower.feet) <= least)
        return false;
    *walker = lower;
    *from = below.feet;
    return true;
}

// Takes a stride, and adds its level length to `gone`. Returns whether the body moved.
static bool advance(body *walker, const body_space *space, vec3 wanted, float *gone) {
    nearby near;
    near_body(&near, walker, space, space->baked->walk.radius * FOOTPRINT_SHARE);
    footing before = footing_of(walker);
    vec3 from = walker->feet;
    bool moved = stride(walker, space->baked, &near, &before, wanted);
    if (vec_level_distance(from, walker->feet) < vec_length(wanted) / 2 &&
        stride_from_below(walker, space->baked, &near, &before, wanted, &from)) {
        report(space, from, walker->height, true);
        moved = true;
    }
    report(space, (vec3){walker->feet.x, from.y, walker->feet.z}, walker->height, true);
    report(space, walker->feet, walker->height, true);
    *gone += vec_level_distance(from, walker->feet);
    return moved;
}

float body_walk(body *walker, const body_space *space, vec3 motion) {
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
        float floor = walker->feet.y;
        float due = gone + vec_length(each);
        if (!advance(walker, space, each, &gone))
            break;
        // On steep stairs the capsule meets the tread after next; once up, it can finish the
        // stride.
        if (walker->feet.y > floor + LEVEL_GROUND && due - gone > BODY_SKIN)
            advance(walker, space, vec_limit(each, due - gone), &gone);
    }
    return gone;
}

// Drops by up to `depth`, sliding off whatever the capsule or the feet land on.
static vec3 slide_down(const body *walker, const baked_scene *baked, nearby *near, float depth) {
    float toes = baked->walk.radius * FOOTPRINT_SHARE;
    vec3 ball = vec_raise(walker->feet, toes);
    capsule shapes[2] = {body_capsule(&baked->walk, walker->feet, walker->height),
                         {ball, ball, toes}};
    plane planes[MAX_TRIES];
    vec3 motion;
    for (int count = 0; count < MAX_TRIES; count++) {
        if (!slide_along(planes, count, (vec3){0, -depth, 0}, &motion))
            break;
        mesh_hit hit;
        int blocked = 0;
        while (blocked < 2 && !sweep_by(near, shapes[blocked], motion, &hit))
            blocked++;
        if (blocked == 2)
            return motion;
        planes[count] = plane_of(shapes[blocked], &hit);
    }
    return (vec3){0, 0, 0};
}

void body_fall(body *walker, const body_space *space, float dt) {
    if (walker->grounded)
        return;
    const baked_scene *baked = space->baked;
    float speed = min_f(walker->fall_speed + GRAVITY * dt, FALL_MAX_SPEED);
    float depth = (walker->fall_speed + speed) / 2 * dt;
    nearby near;
    near_body(&near, walker, space, depth);
    float ground;
    if (find_support(walker, baked, &near, depth, true, &ground)) {
        capsule shape = body_capsule(&baked->walk, walker->feet, walker->height);
        mesh_hit hit;
        if (!sweep_by(&near, shape, (vec3){0, ground - walker->feet.y, 0}, &hit)) {
            walker->feet.y = ground;
            walker->fall_speed = 0;
            walker->grounded = true;
            report(space, walker->feet, walker->height, true);
            return;
        }
    }
    vec3 motion = slide_down(walker, baked, &near, depth);
    walker->feet = vec_add(walker->feet, motion);
    report(space, walker->feet, walker->height, true);
    // Wedged between steep sides, or perched on a rail: that is standing too.
    walker->grounded = depth > BODY_SKIN && motion.y > -depth / 100;
    walker->fall_speed = walker->grounded ? 0 : speed;
}

void body_resize(body *walker, const body_space *space, float height) {
    const walk_settings *walk = &space->baked->walk;
    height = max_f(min_f(height, BODY_MAX_HEIGHT), body_min_height(walk));
    if (height > walker->height && bump_touches(&walker->bump, BUMP_UP) &&
        !walker->bump.hits[BUMP_UP].object) {
        float headroom = walker->bump.hits[BUMP_UP].hit.point.y - walker->feet.y - BODY_SKIN;
        height = clamp_f(headroom, walker->height, height);
    }
    if (height > walker->height) {
        nearby near;
        near_body(&near, walker, space, height - walker->height);
        vec3 top = vec_raise(walker->feet, walker->height - walk->radius);
        capsule crown = {top, top, walk->radius};
        vec3 growth = {0, height - walker->height, 0};
        mesh_hit hit;
        // The sweep also stops at an edge that the crown would pass within its skin.
        if (sweep_by(&near, crown, growth, &hit) &&
            query_set_overlaps(in_the_way(&near, crown, growth),
                               (capsule){top, vec_add(top, growth), walk->radius}))
            height = walker->height + growth.y * share_before(crown, growth, &hit);
    }
    walker->height = height;
    report(space, walker->feet, height, true);
}

object_slot body_standing_on(const body *walker) {
    const contact *down = &walker->bump.hits[BUMP_DOWN];
    return bump_touches(&walker->bump, BUMP_DOWN) && down->hit.point.y > walker->feet.y - LEAST_STEP
               ? down->object
               : 0;
}

void body_feel(body *walker, const body_space *space, quat head) {
    const walk_settings *walk = &space->baked->walk;
    nearby near;
    near_body(&near, walker, space, 0);
    vec3 middle = body_middle(walk, walker->feet, walker->height);
    float side = max_f(walk->bump_width, walk->bump_length) / 2 + BODY_SKIN;
    const query_set *around = nearby_trunk(&near, (region){middle, middle}, side);
    if (query_set_is_empty(around))
        walker->bump.touching &= BUMP_UPRIGHT;
    else
        bump_cast_level(&walker->bump, around, walk, middle, bump_facing(head));
}

bool body_find_ground(const baked_scene *baked, vec3 *point, float range) {
    mesh_bvh statics = baked_statics(baked, LAYER_BODY);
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
    mesh_bvh statics = baked_statics(baked, LAYER_BODY);
    return !bvh_overlaps(&statics, body_capsule(&baked->walk, feet, height));
}

void body_place(body *walker, const body_space *space, vec3 feet) {
    *walker = (body){.feet = feet, .height = body_min_height(&space->baked->walk)};
    nearby near;
    near_body(&near, walker, space, 0);
    float ground;
    walker->grounded = find_support(walker, space->baked, &near, LEVEL_GROUND, true, &ground);
    report(space, feet, walker->height, false);
}
