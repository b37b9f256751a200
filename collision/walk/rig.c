#include "collision/walk/rig.h"

#include <stddef.h>

#include "collision/object/joint.h"
#include "collision/object/slide.h"
#include "collision/walk/lean.h"

// A tracking space with no floor level has its origin where the head was when it began.
#define FLOORLESS_HEIGHT 0.2F // So a head that turns up below this...
#define FLOORLESS_DROP 0.3F   // ...from this much higher, has not lain down.
#define FLOORED_HEIGHT 0.75F // Standing up from a chair gets no head this far above such an origin.
#define LOWEST_EYE_HEIGHT (HEAD_RADIUS + FADE_START)

// Radians. Less than this is rounding.
#define LEAST_RECENTER_TURN 0.001F

static void set_yaw(rig *rig, float yaw) {
    rig->yaw = yaw;
    rig->frame.rotation = quat_about((vec3){0, 1, 0}, yaw);
}

// The head's rotation in tracking space, as of the last input.
static quat tracked_rotation(const rig *rig) {
    return quat_mul(quat_inverse(rig->frame.rotation), rig->head.rotation);
}

float rig_yaw_to_face(const rig *rig, float heading) {
    return heading - quat_heading(tracked_rotation(rig));
}

static void rest_on_feet(rig *rig) {
    rig->frame.position.y = rig->body.feet.y + rig->raised;
}

static void fit_body(rig *rig, const body_space *space, vec3 tracked) {
    body_resize(&rig->body, space, tracked.y + rig->raised + HEAD_RADIUS);
}

// Moves the rig so that the head, at `tracked` in tracking space, is over `spot`.
static void anchor(rig *rig, vec3 tracked, vec3 spot) {
    rig->frame.position = vec_sub(spot, quat_rotate(rig->frame.rotation, tracked));
    rest_on_feet(rig);
}

static void place_body(rig *rig, const body_space *space, vec3 feet) {
    body_place(&rig->body, space, feet);
    unstuck_land(&rig->unstuck, feet);
    rig->climb = (climb){0};
}

static void place_at_spawn(rig *rig, const body_space *space, quat tracked) {
    spawn_point spawn = landing_at_spawn(&space->doors, rig->spawn);
    place_body(rig, space, spawn.feet);
    set_yaw(rig, spawn.yaw - quat_heading(tracked));
}

// `eyes` is the tracked head, with its height above the feet.
static void stand(rig *rig, const body_space *space, spawn_point spawn, float height, pose eyes) {
    place_body(rig, space, spawn.feet);
    set_yaw(rig, spawn.yaw);
    body_resize(&rig->body, space, height);
    rig->frame.position = rig->body.feet;
    rest_on_feet(rig);
    rig->tracked_head = vec_raise(rig->body.feet, eyes.position.y);
    rig->head = (pose){vec_raise(rig->body.feet, rig->body.height - HEAD_RADIUS),
                       quat_mul(rig->frame.rotation, eyes.rotation)};
    rig->fade = 0;
    rig->anchored = false;
}

void rig_start(rig *rig, rig_cache *cache, const collision_world *collision, uint32_t spawn) {
    *rig = (struct rig){.spawn = spawn};
    stand(rig, &(body_space){collision->baked, &cache->body, cache->observer, *collision},
          landing_at_spawn(collision, spawn), ASSUMED_EYE_HEIGHT + HEAD_RADIUS,
          (pose){{0, ASSUMED_EYE_HEIGHT, 0}, QUAT_IDENTITY});
}

void rig_place(rig *rig, rig_cache *cache, const collision_world *collision, spawn_point spawn) {
    stand(rig, &(body_space){collision->baked, &cache->body, cache->observer, *collision}, spawn,
          rig->body.height,
          (pose){vec_sub(rig->tracked_head, rig->body.feet), tracked_rotation(rig)});
}

static event_reason check_teleport(const rig *rig, const collision_world *collision, vec3 *feet) {
    const baked_scene *baked = collision->baked;
    if (!(baked->walk.teleport > 0 && vec_distance(*feet, rig->body.feet) <= baked->walk.teleport))
        return REASON_RANGE;
    if (rig->teleport_wait > 0)
        return REASON_TOO_SOON;
    if (!landing_find(collision, feet))
        return REASON_NO_FLOOR;
    vec3 eyes = rig->head.position;
    if (!landing_clear(collision, feet, rig->body.height, eyes))
        return REASON_NO_ROOM;
    capsule sight = {eyes, vec_raise(*feet, rig->body.height - HEAD_RADIUS), 0};
    vec3 line = vec_sub(sight.b, eyes);
    // The body's filter too: a `box` collider is hollow, and would have space inside.
    for (filter_mask filter = FILTER_BODY; filter <= FILTER_FINE; filter++) {
        query_set near;
        query_set_of_barriers(&near, collision, baked_statics(baked, filter), sight);
        contact hits[2];
        if (query_set_line(&near, eyes, vec_unit(line, (vec3){0, 1, 0}), vec_length(line), 0, hits))
            return REASON_BLOCKED;
    }
    return REASON_NONE;
}

static event_reason teleport(rig *rig, const body_space *space, const user_input *input) {
    float local[3];
    for (int axis = 0; axis < 3; axis++) {
        double offset = input->teleport[axis] - space->baked->origin[axis];
        if (!(offset > -INPUT_MAX_COORDINATE && offset < INPUT_MAX_COORDINATE))
            return REASON_RANGE;
        local[axis] = (float)offset;
    }
    vec3 feet = {local[0], local[1], local[2]};
    event_reason refusal = check_teleport(rig, &space->doors, &feet);
    if (refusal == REASON_NONE) {
        place_body(rig, space, feet);
        anchor(rig, input->head.position, feet);
        rig->teleport_wait = TELEPORT_INTERVAL;
    }
    return refusal;
}

// Returns true when the user is to be lifted out of a pit.
static bool walk(rig *rig, const body_space *space, vec3 tracked, vec3 stick, float dt) {
    body *body = &rig->body;
    float budget = space->baked->walk.speed * dt;
    budget -= lean_follow(body, space, pose_apply(rig->frame, tracked), budget);

    vec3 before = body->feet;
    vec3 asked = vec_limit(vec_scale(stick, dt), max_f(budget, 0));
    bool was_grounded = body->grounded;
    body_walk(body, space, asked);
    climb_watch((climber){&rig->climb, body, space}, before, was_grounded, asked);
    if (!rig->climb.mode)
        body_fall(body, space, dt);
    vec3 made = vec_sub(body->feet, before);
    rig->frame.position = vec_add(rig->frame.position, made);
    rest_on_feet(rig);
    return unstuck_watch(&rig->unstuck, body, asked, made, dt);
}

// The body follows the head here too, and the rig moves by all else that the body does.
static void hang(rig *rig, const body_space *space, vec3 tracked, climb_input input) {
    body *body = &rig->body;
    vec3 before = body->feet;
    body_glide(
        body, space,
        vec_limit(vec_level(vec_sub(pose_apply(rig->frame, tracked), before)), input.budget));
    rest_on_feet(rig);
    input.rig_frame = rig->frame;
    input.budget = max_f(input.budget - vec_distance(before, body->feet), 0);
    before = body->feet;
    climb_step((climber){&rig->climb, body, space}, &input);
    if (!rig->climb.mode)
        body_fall(body, space, input.dt);
    rig->frame.position = vec_add(rig->frame.position, vec_sub(body->feet, before));
    rest_on_feet(rig);
    unstuck_land(&rig->unstuck, body->feet);
}

void rig_take_hold(rig *rig, rig_cache *cache, const collision_world *collision, hand_side side,
                   object_slot object, const hand_input *input) {
    body_space space = {collision->baked, &cache->body, cache->observer, *collision};
    climb_take((climber){&rig->climb, &rig->body, &space}, side, object, rig->frame, input);
}

void rig_hang_on(rig *rig, rig_cache *cache, const collision_world *collision) {
    body_space space = {collision->baked, &cache->body, cache->observer, *collision};
    climb_resume((climber){&rig->climb, &rig->body, &space});
}

static void respawn(rig *rig, const body_space *space, pose tracked, bool from_pit) {
    if (from_pit && rig->unstuck.has_last_free &&
        landing_fits(&space->doors, rig->unstuck.last_free, body_min_height(&space->baked->walk)))
        place_body(rig, space, rig->unstuck.last_free);
    else
        place_at_spawn(rig, space, tracked.rotation);
    fit_body(rig, space, tracked.position);
    anchor(rig, tracked.position, rig->body.feet);
    rig->epoch++;
}

// Nearly always it is, and the body's patch can tell when heads and bodies meet the same triangles.
static bool way_is_clear(const collision_world *collision, const body_cache *cache, vec3 from,
                         vec3 to) {
    float margin = HEAD_RADIUS + 4 * FINE_SKIN;
    region way = {vec_min(from, to), vec_max(from, to)};
    if (collision->baked->body_root != collision->baked->fine_root ||
        !region_contains(cache->trunk.covered, region_grown(way, margin)))
        return false;
    if (collision->joint_count == 0 && body_query_is_clear(cache, way, margin))
        return true;
    query_set near;
    query_set_start(&near, collision, baked_statics(collision->baked, FILTER_FINE));
    patch_apply(&cache->trunk, &near.statics);
    query_set_add_barriers(&near, (capsule){from, to, margin});
    contact met;
    return query_set_is_empty(&near) ||
           !query_set_sweep(&near, (capsule){from, from, HEAD_RADIUS}, to, to, &met);
}

// The head is a ball swept from the body, which is known to be on the right side of every wall.
static vec3 resolve_head(const rig *rig, const collision_world *collision, rig_cache *cache) {
    capsule axis = body_capsule(&collision->baked->walk, rig->body.feet, rig->body.height);
    pose from = {axis.a, QUAT_IDENTITY};
    from.position.y =
        clamp_f(rig->tracked_head.y, axis.a.y, axis.b.y + (axis.radius - HEAD_RADIUS));
    pose to = {rig->tracked_head, QUAT_IDENTITY};
    vec3 lean = vec_sub(to.position, from.position);
    if (vec_length(lean) > HEAD_MAX_LEAN)
        to.position = vec_add(from.position, vec_limit(lean, HEAD_MAX_LEAN));
    if (way_is_clear(collision, &cache->body, from.position, to.position))
        return to.position;

    capsule ball = {.radius = HEAD_RADIUS};
    mover head = {.links = &ball, .link_count = 1, .radius = HEAD_RADIUS};
    query_set near;
    float range = slide_range(&head, from, to);
    query_set_of_barriers(&near, collision,
                          grid_query(collision->baked, FILTER_FINE,
                                     region_around(from.position, from.position, range),
                                     &cache->head),
                          (capsule){from.position, from.position, range});
    stop_list stops;
    stops.count = 0;
    return slide(&head, &near, from, to, &stops).position;
}

static void follow_head(rig *rig, rig_cache *cache, const collision_world *collision,
                        pose tracked) {
    rig->tracked_head = pose_apply(rig->frame, tracked.position);
    rig->head = (pose){resolve_head(rig, collision, cache),
                       quat_mul(rig->frame.rotation, quat_unit(tracked.rotation))};
    vec3 apart = vec_sub(rig->tracked_head, rig->head.position);
    rig->fade = clamp_f((vec_length(apart) - FADE_START) / (FADE_FULL - FADE_START), 0, 1);
    if (vec_length(vec_level(apart)) > RIG_SNAP_DISTANCE) {
        anchor(rig, tracked.position, rig->head.position);
        rig->tracked_head = pose_apply(rig->frame, tracked.position);
        rig->epoch++;
    }
}

// Gives a floor to a tracking space that has none, so that the eyes stay at the height they had.
static void find_floor(rig *rig, float tracked_height, bool anchoring) {
    float drop = rig->tracked_head.y - rig->body.feet.y - tracked_height;
    if (tracked_height > FLOORED_HEIGHT)
        rig->raised = 0;
    else if (rig->raised > 0 ? anchoring
                             : tracked_height < FLOORLESS_HEIGHT && drop > FLOORLESS_DROP)
        rig->raised = max_f(drop, 0);
    // No real head sinks into the floor, so the device has that too high.
    rig->raised = max_f(rig->raised, LOWEST_EYE_HEIGHT - tracked_height);
    rest_on_feet(rig);
}

// Turns the rig so that the head faces as it did before the tracking space jumped. An input that
// `steers` has its way if it changes the yaw, or has no epoch by which to learn of the turn.
static void keep_heading(rig *rig, const user_input *input, bool *steers) {
    float heading = quat_heading(input->head.rotation);
    if (abs_f(heading - quat_heading(tracked_rotation(rig))) < LEAST_RECENTER_TURN ||
        (*steers && (!input->has_epoch || input->yaw != rig->yaw)))
        return;
    set_yaw(rig, quat_heading(rig->head.rotation) - heading);
    rig->epoch++;
    *steers = false;
}

// A head that gets further in one input than the body can walk and the neck can lean has not moved:
// its tracking has jumped. The rig takes up all but the `stride` that the user may have made.
static bool absorb_jump(rig *rig, vec3 tracked, float stride) {
    vec3 way = vec_level(vec_sub(pose_apply(rig->frame, tracked), rig->tracked_head));
    if (vec_length(way) <= stride + HEAD_MAX_LEAN)
        return false;
    anchor(rig, tracked, vec_add(rig->tracked_head, vec_limit(way, stride)));
    rig->epoch++;
    return true;
}

// What the ground's motion does to a user, who stays upright: it takes their feet along, and turns
// them about the vertical.
static motion upright_motion(const rig *rig, const motion *ground, float *turn) {
    *turn = ground->turns ? quat_heading(motion_turn(ground)) : 0;
    if (!ground->turns)
        return *ground;
    return motion_between(
        (pose){rig->body.feet, QUAT_IDENTITY},
        (pose){motion_point(ground, rig->body.feet), quat_about((vec3){0, 1, 0}, *turn)});
}

bool rig_can_ride(const rig *rig, rig_cache *cache, const collision_world *collision,
                  object_slot machine, const motion *ground) {
    float turn;
    motion by = upright_motion(rig, ground, &turn);
    const body *body = &rig->body;
    vec3 way = vec_sub(motion_point(&by, body->feet), body->feet);
    vec3 from = rig->head.position;
    vec3 to = motion_point(&by, from);
    capsule head = {from, from, HEAD_RADIUS};
    capsule trunk = body_capsule(&collision->baked->walk, body->feet, body->height);
    if (!body_can_shift(body, &(body_space){collision->baked, &cache->body, NULL, *collision}, way,
                        machine))
        return false;
    // Ground that tilts may close on them itself.
    if (motion_tilts(ground) &&
        (joint_runs_into(collision, machine, ground->to, trunk, way, BODY_SKIN) ||
         joint_runs_into(collision, machine, ground->to, head, vec_sub(to, from), FINE_SKIN)))
        return false;
    if (collision->baked->body_root == collision->baked->fine_root &&
        vec_distance(capsule_nearest(trunk, from), from) + HEAD_RADIUS <=
            trunk.radius + FINE_SKIN / 16)
        return true;
    query_set near;
    query_set_of_barriers(&near, collision,
                          grid_query(collision->baked, FILTER_FINE,
                                     region_around(from, to, 2 * HEAD_RADIUS), &cache->head),
                          (capsule){from, to, 2 * HEAD_RADIUS});
    query_set_remove_parts(&near, machine);
    return !query_set_stops(&near, &(capsule_move){head, to, to});
}

void rig_ride(rig *rig, rig_cache *cache, const collision_world *collision, const motion *ground) {
    float turn;
    motion by = upright_motion(rig, ground, &turn);
    body_ride(&rig->body,
              &(body_space){collision->baked, &cache->body, cache->observer, *collision}, &by);
    rig->frame.position = motion_point(&by, rig->frame.position);
    rest_on_feet(rig);
    float yaw = rig->yaw + turn;
    if (turn != 0)
        set_yaw(rig, yaw - (abs_f(yaw) > 2 * VEC_PI ? (yaw > 0 ? 2.0F : -2.0F) * VEC_PI : 0));
    rig->tracked_head = motion_point(&by, rig->tracked_head);
    rig->head = motion_pose(&by, rig->head);
    // A cage is no pit while it moves.
    unstuck_land(&rig->unstuck, rig->body.feet);
    rig->unstuck.cut_off = false;
}

void rig_settle(rig *rig, rig_cache *cache, const collision_world *collision) {
    float before = rig->body.feet.y;
    body_settle(&rig->body,
                &(body_space){collision->baked, &cache->body, cache->observer, *collision});
    if (rig->climb.mode)
        rig->body.ground = rig->climb.object;
    if (rig->body.feet.y == before)
        return;
    rest_on_feet(rig);
    rig->tracked_head.y += rig->body.feet.y - before;
    rig->head.position = resolve_head(rig, collision, cache);
}

// An input is `current` unless it is of an earlier epoch.
static void move_body(rig *rig, const body_space *space, const user_input *input, bool current,
                      float dt, rig_outcome *outcome) {
    vec3 tracked = input->head.position;
    // A hundredth of a millisecond short, so that steps which add up to the interval are enough.
    rig->teleport_wait = max_f(rig->teleport_wait - dt - 1e-5F, 0);
    if (current && input->has_teleport) {
        outcome->refusal = teleport(rig, space, input);
        outcome->jumped = outcome->refusal == REASON_NONE;
    }

    vec3 stick = {clamp_f(input->move_x, -INPUT_MAX_COORDINATE, INPUT_MAX_COORDINATE), 0,
                  clamp_f(input->move_z, -INPUT_MAX_COORDINATE, INPUT_MAX_COORDINATE)};
    stick = climb_read_stick(&rig->climb, current ? stick : (vec3){0, 0, 0}, dt);
    fit_body(rig, space, tracked);
    if (rig->climb.mode)
        hang(rig, space, tracked,
             (climb_input){.hands = input->hands,
                           .jumped = outcome->recentered || outcome->turned,
                           .stick = stick,
                           .budget = space->baked->walk.speed * dt,
                           .dt = dt});
    else
        outcome->lifted = walk(rig, space, tracked, stick, dt);
    if (outcome->lifted || rig->body.feet.y < space->baked->lowest - RESPAWN_DEPTH) {
        respawn(rig, space, input->head, outcome->lifted);
        outcome->jumped = outcome->respawned = true;
    }
}

rig_outcome rig_step(rig *rig, rig_cache *cache, const collision_world *collision,
                     const user_input *input, float dt) {
    rig_outcome outcome = {.refusal = REASON_NONE};
    const body_space *space =
        &(body_space){collision->baked, &cache->body, cache->observer, *collision};
    vec3 tracked = input->head.position;
    bool current = !input->has_epoch || input->epoch >= rig->epoch;
    bool steers = current && input->has_yaw;
    pose frame = rig->frame;

    if (input->recenter)
        keep_heading(rig, input, &steers);
    outcome.recentered = !rig->anchored || input->recenter;
    if (outcome.recentered) {
        anchor(rig, tracked, rig->tracked_head);
    } else {
        // Nobody saw what the user did in a gap between inputs, so none of that is walking.
        float stride = input->dt > INPUT_MAX_DT ? 0 : collision->baked->walk.speed * dt;
        outcome.recentered = absorb_jump(rig, tracked, stride);
    }
    find_floor(rig, tracked.y, outcome.recentered);
    rig->anchored = true;
    if (steers && input->yaw != rig->yaw) {
        outcome.turned = abs_f(input->yaw - rig->yaw) > SNAP_TURN_ANGLE;
        vec3 pivot = pose_apply(rig->frame, tracked);
        set_yaw(rig, input->yaw);
        anchor(rig, tracked, pivot);
    }
    if (outcome.recentered)
        outcome.old_space = pose_relative(rig->frame, frame);

    if (!input->stays)
        move_body(rig, space, input, current, dt, &outcome);
    follow_head(rig, cache, collision, input->head);
    body_feel(&rig->body, space, rig->head.rotation);
    return outcome;
}
