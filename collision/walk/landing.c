#include "collision/walk/landing.h"

enum { MOST_TIERS = 6, MOST_PUSHES = 8 };

// In radii of the body: how far a landing may be moved, which is enough for a sharp corner; and how
// near to another's middle a user may arrive.
#define MOST_SHIFT 2.5F
#define ELBOW_ROOM 3.5F

enum { ASIDE_RINGS = 24, ASIDE_WAYS = 16 };

bool landing_fits(const collision_world *collision, vec3 feet, float height) {
    capsule shape = body_capsule(&collision->baked->walk, feet, height);
    query_set near;
    query_set_of_barriers(&near, collision, baked_statics(collision->baked, FILTER_BODY), shape);
    return !query_set_overlaps(&near, shape);
}

// The search may have begun inside a deck, or just under the floor that one has sunk through.
static bool rise_to_top(const collision_world *collision, vec3 *feet) {
    float step = collision->baked->walk.step + STEP_MARGIN;
    for (int tier = 0; tier < MOST_TIERS; tier++) {
        capsule plumb = {vec_raise(*feet, step), *feet, 0};
        query_set near;
        query_set_of_barriers(&near, collision, baked_statics(collision->baked, FILTER_BODY),
                              plumb);
        contact hits[2];
        if (!(query_set_line(&near, plumb.a, (vec3){0, -1, 0}, step - LEVEL_GROUND, 0, hits) & 1))
            return true;
        if (hits[0].hit.normal.y < collision->baked->min_up)
            break;
        feet->y = hits[0].hit.point.y;
    }
    return false;
}

bool landing_find(const collision_world *collision, vec3 *feet) {
    capsule plumb = {vec_raise(*feet, TELEPORT_FLOOR_RANGE),
                     vec_raise(*feet, -TELEPORT_FLOOR_RANGE), 0};
    bool found = body_find_ground(collision->baked, feet, TELEPORT_FLOOR_RANGE);
    query_set hatches;
    query_set_of_barriers(&hatches, collision, (mesh_bvh){0}, plumb);
    contact hits[2];
    float depth = plumb.a.y - (found ? feet->y : plumb.b.y);
    if (depth <= 0 || !(query_set_line(&hatches, plumb.a, (vec3){0, -1, 0}, depth, 0, hits) & 1) ||
        hits[0].hit.normal.y < collision->baked->min_up)
        return found && rise_to_top(collision, feet);
    feet->y = hits[0].hit.point.y;
    return rise_to_top(collision, feet);
}

bool landing_clear(const collision_world *collision, vec3 *feet, float height, vec3 eyes) {
    const walk_settings *walk = &collision->baked->walk;
    if (landing_fits(collision, *feet, height))
        return true;
    // A point at the very foot of a wall is on the user's side of it.
    vec3 spot = vec_add(*feet, vec_limit(vec_level(vec_sub(eyes, *feet)), 4 * BODY_SKIN));
    for (int pushes = 0; pushes < MOST_PUSHES; pushes++) {
        capsule shape = body_capsule(walk, spot, height);
        shape.radius += BODY_SKIN;
        query_set near;
        query_set_of_barriers(&near, collision, baked_statics(collision->baked, FILTER_BODY),
                              shape);
        contact met;
        if (!query_set_nearest(&near, shape, &met))
            break;
        vec3 out = vec_level(met.hit.normal);
        float depth = shape.radius + BODY_SKIN - met.hit.distance;
        spot = vec_mad(spot, out, depth / max_f(vec_length2(out), 1e-6F));
        if (vec_level_distance(spot, *feet) > MOST_SHIFT * walk->radius)
            return false;
    }
    if (!landing_find(collision, &spot) || !landing_fits(collision, spot, height))
        return false;
    *feet = spot;
    return true;
}

static bool is_taken(const collision_world *collision, vec3 feet, float height) {
    const walk_settings *walk = &collision->baked->walk;
    float room = ELBOW_ROOM * walk->radius;
    for (const user_collider *other = collision->users;
         other != collision->users + collision->user_count; other++) {
        vec3 apart = vec_sub(other->trunk.a, vec_raise(feet, body_axis_bottom(walk)));
        if (other->trunk.radius > 0 && vec_length2(vec_level(apart)) < room * room &&
            abs_f(apart.y) < height)
            return true;
    }
    return false;
}

// Goes outward along several ways at once, from the right hand round, to the nearest place that is
// free. A way ends at a wall, an edge or furniture, but not at the machine that the spawn is in.
static void step_aside(const collision_world *collision, spawn_point *spawn, float height,
                       bool in_machine) {
    const baked_scene *baked = collision->baked;
    uint32_t ended = 0;
    for (int ring = 1; ring <= ASIDE_RINGS; ring++) {
        float distance = (float)ring * 1.25F * baked->walk.radius;
        for (int way = 0; way < ASIDE_WAYS; way++) {
            if (ended >> way & 1)
                continue;
            // Opposite ways come in turn.
            int sector = way / 2 + way % 2 * ASIDE_WAYS / 2;
            float angle = spawn->yaw - (float)sector * 2 * VEC_PI / ASIDE_WAYS;
            vec3 spot = vec_add(spawn->feet, quat_rotate(quat_about((vec3){0, 1, 0}, angle),
                                                         (vec3){distance, 0, 0}));
            bool open = landing_find(collision, &spot) && body_fits(baked, spot, height);
            bool fits = open && abs_f(spot.y - spawn->feet.y) < LEAST_STEP + distance / 10 &&
                        landing_fits(collision, spot, height);
            ended |= (uint32_t)(in_machine ? !open : !fits) << way;
            if (fits && !is_taken(collision, spot, height)) {
                spawn->feet = spot;
                return;
            }
        }
    }
}

spawn_point landing_at_spawn(const collision_world *collision, uint32_t index) {
    spawn_point spawn = baked_spawn(collision->baked, index);
    vec3 top = spawn.feet;
    if (rise_to_top(collision, &top))
        spawn.feet = top;
    float height = ASSUMED_EYE_HEIGHT + HEAD_RADIUS;
    bool in_machine = !landing_fits(collision, spawn.feet, height) &&
                      body_fits(collision->baked, spawn.feet, height);
    if (in_machine || is_taken(collision, spawn.feet, height))
        step_aside(collision, &spawn, height, in_machine);
    return spawn;
}
