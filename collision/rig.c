#include "collision/rig.h"

#include "collision/slide.h"
#include "collision/tolerance.h"

// Where the eyes are until the first input tells.
#define ASSUMED_EYE_HEIGHT 1.6F

static void set_yaw(rig *user, float yaw) {
    user->yaw = yaw;
    user->frame.rotation = quat_about((vec3){0, 1, 0}, yaw);
}

// Moves the rig so that the head, at `tracked` in tracking space, is over `spot`.
static void anchor(rig *user, vec3 tracked, vec3 spot) {
    user->frame.position = vec_sub(spot, quat_rotate(user->frame.rotation, tracked));
    user->frame.position.y = user->body.feet.y;
}

static void place_body(rig *user, const body_space *space, vec3 feet) {
    body_place(&user->body, space, feet);
    haven_land(&user->refuge, feet);
}

static void place_at_spawn(rig *user, const body_space *space) {
    spawn_point spawn = baked_spawn(space->baked, user->spawn);
    place_body(user, space, spawn.feet);
    set_yaw(user, spawn.yaw);
}

static void stand(rig *user, const body_space *space, spawn_point place, float height) {
    place_body(user, space, place.feet);
    set_yaw(user, place.yaw);
    body_resize(&user->body, space, height);
    user->frame.position = user->body.feet;
    user->tracked_head = vec_raise(user->body.feet, user->body.height - HEAD_RADIUS);
    user->head = (pose){user->tracked_head, user->frame.rotation};
    user->fade = 0;
    user->anchored = false;
}

void rig_start(rig *user, rig_cache *cache, surroundings all, uint32_t spawn) {
    *user = (rig){.spawn = spawn};
    stand(user, &(body_space){all.baked, &cache->body, cache->observer, all},
          baked_spawn(all.baked, spawn), ASSUMED_EYE_HEIGHT + HEAD_RADIUS);
}

void rig_place(rig *user, rig_cache *cache, surroundings all, spawn_point place) {
    stand(user, &(body_space){all.baked, &cache->body, cache->observer, all}, place,
          user->body.height);
}

bool rig_has_room(surroundings all, vec3 feet, float height) {
    capsule shape = body_capsule(&all.baked->walk, feet, height);
    vicinity near;
    vicinity_of_barriers(&near, all, baked_statics(all.baked, LAYER_BODY), shape);
    return !vicinity_overlaps(&near, shape);
}

bool rig_find_landing(surroundings all, vec3 *feet) {
    capsule plumb = {vec_raise(*feet, TELEPORT_FLOOR_RANGE),
                     vec_raise(*feet, -TELEPORT_FLOOR_RANGE), 0};
    bool found = body_find_ground(all.baked, feet, TELEPORT_FLOOR_RANGE);
    vicinity hatches;
    vicinity_of_barriers(&hatches, all, (surface){0}, plumb);
    contact hits[2];
    float depth = plumb.a.y - (found ? feet->y : plumb.b.y);
    if (depth <= 0 || !(vicinity_line(&hatches, plumb.a, (vec3){0, -1, 0}, depth, 0, hits) & 1) ||
        hits[0].hit.normal.y < all.baked->min_up)
        return found;
    feet->y = hits[0].hit.point.y;
    return true;
}

static event_reason check_teleport(const rig *user, surroundings all, vec3 *feet) {
    const baked_scene *baked = all.baked;
    if (!(baked->walk.teleport > 0 && vec_distance(*feet, user->body.feet) <= baked->walk.teleport))
        return REASON_RANGE;
    if (user->teleport_wait > 0)
        return REASON_TOO_SOON;
    if (!rig_find_landing(all, feet))
        return REASON_NO_FLOOR;
    vec3 eyes = user->head.position;
    capsule sight = {eyes, vec_raise(*feet, user->body.height - HEAD_RADIUS), 0};
    if (!rig_has_room(all, *feet, user->body.height))
        return REASON_NO_ROOM;
    vec3 line = vec_sub(sight.b, eyes);
    // The body's layer too: a `box` collider is hollow, and would have room inside.
    for (layer_mask layer = LAYER_BODY; layer <= LAYER_FINE; layer++) {
        vicinity near;
        vicinity_of_barriers(&near, all, baked_statics(baked, layer), sight);
        contact hits[2];
        if (vicinity_line(&near, eyes, vec_unit(line, (vec3){0, 1, 0}), vec_length(line), 0, hits))
            return REASON_BLOCKED;
    }
    return REASON_NONE;
}

static event_reason teleport(rig *user, const body_space *space, const user_input *input) {
    float local[3];
    for (int axis = 0; axis < 3; axis++) {
        double offset = input->teleport[axis] - space->baked->origin[axis];
        if (!(offset > -INPUT_MAX_COORDINATE && offset < INPUT_MAX_COORDINATE))
            return REASON_RANGE;
        local[axis] = (float)offset;
    }
    vec3 feet = {local[0], local[1], local[2]};
    event_reason refusal = check_teleport(user, space->doors, &feet);
    if (refusal == REASON_NONE) {
        place_body(user, space, feet);
        anchor(user, input->head.position, feet);
        user->teleport_wait = TELEPORT_INTERVAL;
    }
    return refusal;
}

// Walks the body toward the point under the tracked head, by at most `budget`. Returns how far.
static float follow_on_foot(body *walker, const body_space *space, vec3 head, float budget) {
    vec3 before = walker->feet;
    vec3 lag = vec_level(vec_sub(head, before));
    float gone = body_walk(walker, space, vec_limit(lag, budget));
    if (vec_length(lag) <= budget || gone > 0.9F * budget || gone == 0)
        return gone;
    // Most of that went into the table that the head is over. The rest goes along its edge.
    vec3 edge = vec_unit(vec_level(vec_sub(walker->feet, before)), (vec3){0, 0, 0});
    float left = vec_dot(vec_sub(head, walker->feet), edge);
    return gone + body_walk(walker, space, vec_scale(edge, clamp_f(left, 0, budget - gone)));
}

// Returns true when the user is to be lifted out of a pit.
static bool move_body(rig *user, const body_space *space, vec3 tracked, vec3 stick, float dt) {
    body *walker = &user->body;
    body_resize(walker, space, tracked.y + HEAD_RADIUS);

    float budget = space->baked->walk.speed * dt;
    budget -= follow_on_foot(walker, space, pose_apply(user->frame, tracked), budget);

    vec3 before = walker->feet;
    vec3 asked = vec_limit(vec_scale(stick, dt), max_f(budget, 0));
    body_walk(walker, space, asked);
    body_fall(walker, space, dt);
    vec3 made = vec_sub(walker->feet, before);
    user->frame.position = vec_add(user->frame.position, made);
    user->frame.position.y = walker->feet.y;
    return haven_watch(&user->refuge, walker, asked, made, dt);
}

static void respawn(rig *user, const body_space *space, vec3 tracked, bool from_pit) {
    if (from_pit && user->refuge.has_place)
        place_body(user, space, user->refuge.place);
    else
        place_at_spawn(user, space);
    body_resize(&user->body, space, tracked.y + HEAD_RADIUS);
    anchor(user, tracked, user->body.feet);
    user->epoch++;
}

// Nearly always it is, and the body's patch can tell when heads and bodies meet the same triangles.
static bool way_is_clear(const surroundings *all, const nearby_cache *cache, vec3 from, vec3 to) {
    float margin = HEAD_RADIUS + 4 * FINE_SKIN;
    region way = {vec_min(from, to), vec_max(from, to)};
    if (all->baked->body_root != all->baked->fine_root ||
        !region_contains(cache->trunk.covered, region_grown(way, margin)))
        return false;
    if (all->joint_count == 0 && nearby_is_clear(cache, way, margin))
        return true;
    vicinity near;
    vicinity_start(&near, *all, baked_statics(all->baked, LAYER_FINE));
    patch_apply(&cache->trunk, &near.statics);
    vicinity_add_barriers(&near, (capsule){from, to, margin});
    contact met;
    return vicinity_is_empty(&near) ||
           !vicinity_sweep(&near, (capsule){from, from, HEAD_RADIUS}, to, to, &met);
}

// The head is a ball swept from the body, which is known to be on the right side of every wall.
static vec3 resolve_head(const rig *user, surroundings all, rig_cache *cache) {
    capsule axis = body_capsule(&all.baked->walk, user->body.feet, user->body.height);
    pose from = {axis.a, QUAT_IDENTITY};
    from.position.y =
        clamp_f(user->tracked_head.y, axis.a.y, axis.b.y + (axis.radius - HEAD_RADIUS));
    pose to = {user->tracked_head, QUAT_IDENTITY};
    vec3 lean = vec_sub(to.position, from.position);
    if (vec_length(lean) > HEAD_MAX_LEAN)
        to.position = vec_add(from.position, vec_limit(lean, HEAD_MAX_LEAN));
    if (way_is_clear(&all, &cache->body, from.position, to.position))
        return to.position;

    capsule ball = {.radius = HEAD_RADIUS};
    mover head = {.links = &ball, .link_count = 1, .radius = HEAD_RADIUS};
    vicinity near;
    float range = slide_range(&head, from, to);
    vicinity_of_barriers(&near, all,
                         grid_query(all.baked, LAYER_FINE,
                                    region_around(from.position, from.position, range),
                                    &cache->head),
                         (capsule){from.position, from.position, range});
    stop_list stops;
    stops.count = 0;
    return slide(&head, &near, from, to, &stops).position;
}

static void follow_head(rig *user, rig_cache *cache, surroundings all, pose tracked) {
    user->tracked_head = pose_apply(user->frame, tracked.position);
    user->head = (pose){resolve_head(user, all, cache),
                        quat_mul(user->frame.rotation, quat_unit(tracked.rotation))};
    vec3 apart = vec_sub(user->tracked_head, user->head.position);
    user->fade = clamp_f((vec_length(apart) - FADE_START) / (FADE_FULL - FADE_START), 0, 1);
    if (vec_length(vec_level(apart)) > RIG_SNAP_DISTANCE) {
        anchor(user, tracked.position, user->head.position);
        user->tracked_head = pose_apply(user->frame, tracked.position);
        user->epoch++;
    }
}

rig_outcome rig_step(rig *user, rig_cache *cache, surroundings all, const user_input *input,
                     float dt) {
    rig_outcome outcome = {.refusal = REASON_NONE};
    const body_space *space = &(body_space){all.baked, &cache->body, cache->observer, all};
    vec3 tracked = input->head.position;
    bool current = !input->has_epoch || input->epoch >= user->epoch;

    if (!user->anchored || input->recenter)
        anchor(user, tracked, user->tracked_head);
    user->anchored = true;
    if (current && input->has_yaw && input->yaw != user->yaw) {
        outcome.turned = abs_f(input->yaw - user->yaw) > SNAP_TURN_ANGLE;
        vec3 pivot = pose_apply(user->frame, tracked);
        set_yaw(user, input->yaw);
        anchor(user, tracked, pivot);
    }

    // A hundredth of a millisecond short, so that steps which add up to the interval are enough.
    user->teleport_wait = max_f(user->teleport_wait - dt - 1e-5F, 0);
    if (current && input->has_teleport) {
        outcome.refusal = teleport(user, space, input);
        outcome.jumped = outcome.refusal == REASON_NONE;
    }

    vec3 stick = {clamp_f(input->move_x, -INPUT_MAX_COORDINATE, INPUT_MAX_COORDINATE), 0,
                  clamp_f(input->move_z, -INPUT_MAX_COORDINATE, INPUT_MAX_COORDINATE)};
    outcome.lifted = move_body(user, space, tracked, current ? stick : (vec3){0, 0, 0}, dt);
    if (outcome.lifted || user->body.feet.y < all.baked->lowest - RESPAWN_DEPTH) {
        respawn(user, space, tracked, outcome.lifted);
        outcome.jumped = outcome.respawned = true;
    }

    follow_head(user, cache, all, input->head);
    body_feel(&user->body, space, user->head.rotation);
    return outcome;
}
