#include "tests/grasps/trial.h"

#include "collision/geometry/mesh_bvh.h"
#include "tests/audit/must.h"
#include "world/world.h"

#define CLEAR_OF_TABLE 0.05F
#define WATCH 0.1F         // Seconds after a release.
#define PATIENCE 0.5F      // Seconds that an opened hand waits for its object to leave.
#define LOOK_AHEAD 0.0004F // A link that is known to be this clear may move as far unmeasured.

typedef struct {
    const test_object *tested;
    const script *plan;
    jitter noise;
    world *world;
    user_id user;
    user_input input;
    vec3 shift; // From scene space to the suite's.

    hand_view seen;
    pose object;
    capsule measured[HAND_JOINTS]; // In the object's frame, as thick as is known to be clear.
    float shortest[HAND_JOINTS], longest[HAND_JOINTS];
    outcome found;
} trial;

static void act(trial *run, float time, vec3 offset) {
    const script *script = run->plan;
    hand_input *sent = &run->input.hands[script->side];
    offset = vec_add(offset, TEST_OBJECT_PLACE);
    if (script->gesture) {
        sent->source = HAND_BARE;
        sent->has_radii = true;
        script_joints(script, time, sent->joints);
        for (int joint = 0; joint < HAND_JOINTS; joint++) {
            sent->joints[joint] = vec_add(sent->joints[joint], offset);
            sent->radii[joint] = script_radius(script, joint);
        }
        jitter_add(&run->noise, sent->joints, HAND_JOINTS, run->input.dt);
    } else {
        float phase = script_phase(script, time);
        sent->source = HAND_CONTROLLER;
        sent->squeeze = min_f(min_f(phase, GESTURE_END - phase), 1);
        sent->grip = script_wrist(script, time);
        sent->grip.position = vec_add(sent->grip.position, offset);
        jitter_add(&run->noise, &sent->grip.position, 1, run->input.dt);
    }
    run->input.seq++;
    if (world_submit(run->world, run->user, &run->input) != INPUT_QUEUED)
        must(NULL);
    world_step(run->world, run->input.dt);
}

static void look(trial *run) {
    avatar_view avatar;
    world_view_avatar(run->world, run->user, &avatar);
    run->seen = avatar.hands[run->plan->side];
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        run->seen.joints[joint] = vec_add(run->seen.joints[joint], run->shift);
    run->object = world_view_object(run->world, 1).pose;
    run->object.position = vec_add(run->object.position, run->shift);
}

static void measure_depth(trial *run, int link) {
    float radius = script_radius(run->plan, link);
    capsule now = {run->seen.joints[skeleton_parent(link)], run->seen.joints[link], radius};
    if (now.b.z < 0.4F) // Over the table.
        run->found.depth = max_f(run->found.depth, radius - now.b.y);
    now = capsule_in(run->object, now);
    capsule *last = &run->measured[link];
    if (last->radius - max_f(vec_distance(now.a, last->a), vec_distance(now.b, last->b)) >=
        radius - run->found.depth)
        return;
    *last =
        (capsule){now.a, now.b, test_object_gap(run->tested, now.a, now.b, radius + LOOK_AHEAD)};
    run->found.depth = max_f(run->found.depth, radius - last->radius);
}

static void measure_bone(trial *run, int joint) {
    const vec3 *sent = run->input.hands[run->plan->side].joints;
    int parent = skeleton_parent(joint);
    float tracked = vec_distance(sent[joint], sent[parent]);
    float shown = vec_distance(run->seen.joints[joint], run->seen.joints[parent]);
    run->shortest[joint] = run->longest[joint] > 0 ? min_f(run->shortest[joint], tracked) : tracked;
    run->longest[joint] = max_f(run->longest[joint], tracked);
    run->found.stretch = max_f(run->found.stretch, max_f(1 - shown / run->shortest[joint],
                                                         shown / run->longest[joint] - 1));
}

static int digits_touching(const hand_view *seen) {
    uint32_t palm = seen->touching;
    int digits = 0;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        uint32_t links = 7U << (skeleton_tip(finger) - 2);
        digits += (seen->touching & links) != 0;
        palm &= ~links;
    }
    return digits + (palm != 0);
}

// Returns whether there is more to see.
static bool step(trial *run, float time) {
    const script *script = run->plan;
    outcome *found = &run->found;
    vec3 before = run->object.position;
    bool was_holding = run->seen.holding;
    act(run, time, (vec3){0, 0, 0});
    look(run);
    bool holding = run->seen.holding;
    // Once it is loose an object may fall through the hand, which is not the fingers' doing.
    for (int link = 0; (holding || !found->grabbed) && link < HAND_JOINTS; link++) {
        measure_depth(run, link);
        if (link > 0 && script->gesture)
            measure_bone(run, link);
    }
    if (holding && !found->grabbed)
        found->jump = vec_distance(before, run->object.position);
    found->touched |= run->seen.touching != 0;
    found->grabbed |= holding;
    if (script->passes)
        return time < script->opened && !holding;
    if (time >= script->lifted && !found->held) {
        found->held = holding && test_object_lowest(run->tested, run->object) > CLEAR_OF_TABLE;
        found->digits = digits_touching(&run->seen);
        return found->held;
    }
    if (found->held && was_holding && !holding) {
        found->dropped |= time <= script->opening;
        found->released = time;
    }
    // A hand that takes the object again as it opens has not let go.
    if (found->dropped || !holding)
        return !found->dropped && (!found->held || time < found->released + WATCH);
    found->released = INFINITY;
    return time < script->opened + PATIENCE;
}

outcome trial_play(const test_object *object, const script *script, jitter noise, float dt) {
    const double *origin = object->loaded->origin;
    trial run = {.tested = object,
                 .plan = script,
                 .noise = noise,
                 .world = must(world_create(object->loaded)),
                 .input = {.dt = dt, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}},
                 .shift = vec_sub(point_to_vec((point3){origin[0], origin[1], origin[2]}),
                                  TEST_OBJECT_PLACE),
                 .found = {.released = INFINITY}};
    run.user = world_join(run.world, (join_options){0});
    act(&run, 0, (vec3){0, 0.45F, 0}); // A hand that comes from the far side gets there overhead.
    look(&run);
    for (int steps = 0; step(&run, (float)steps * dt);)
        steps++;
    world_free(run.world);
    return run.found;
}
