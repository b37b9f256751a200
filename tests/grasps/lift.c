#include "tests/grasps/lift.h"

#include <math.h>

#include "collision/geometry/mesh_bvh.h"
#include "collision/hand/tracking/pose_history.h"
#include "tests/audit/must.h"
#include "world/world.h"

#define ALOFT_SECONDS 3.0F
#define AFTER_SECONDS 2.0F   // Played past `down`, to see the hand leave.
#define ON_GAP 0.01F         // A real hand is on the object while two digits are this near...
#define GONE_GAP 0.025F      // ...and has left it once they are no longer even this near.
#define GONE_SECONDS 0.5F    // A hand that holds for this long after that is the wrong one.
#define CLOSING_SECONDS 0.2F // For fingers to close further, or to open again.
#define DEPTH_SECONDS 0.1F   // Between two measurements of the links.

enum { MOST_SAMPLES = 3 * 120 + 1 };

// One hand, real and virtual.
typedef struct {
    jitter noise;
    float closed;     // The share of `further` that it has closed by.
    float on_at;      // When the real one was last on the object.
    float holding_at; // When the virtual one last held it.
    bool owes;        // It has held it, and its release is not yet counted.
    bool holding;
} followed_hand;

typedef struct {
    const capture *recorded;
    const captured_lift *lift;
    lift_style style;
    world *world;
    user_id user;
    user_input input;
    vec3 shift; // From scene space to the recording's.
    followed_hand hands[HAND_SIDES];
    float distances[MOST_SAMPLES], angles[MOST_SAMPLES], offsets[MOST_SAMPLES];
    size_t samples;
    float measured_at, end;
    lift_outcome found;
} playing;

float lift_median(float *values, size_t count) {
    qsort(values, count, sizeof *values, compare_f);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

// Bends the three joints of a digit alike, about `axis`, until its tip has moved by `distance`.
static void bend(vec3 joints[HAND_JOINTS], int tip, vec3 axis, float distance) {
    vec3 levers = {0, 0, 0};
    for (int joint = tip - 3; joint < tip; joint++)
        levers = vec_add(levers, vec_sub(joints[tip], joints[joint]));
    quat turn = quat_about(axis, distance / max_f(vec_length(vec_cross(axis, levers)), 0.05F));
    for (int pivot = tip - 3; pivot < tip; pivot++)
        for (int joint = pivot + 1; joint <= tip; joint++)
            joints[joint] =
                pose_apply((pose){joints[pivot], turn}, vec_sub(joints[joint], joints[pivot]));
}

// The fingers curl, and the thumb goes toward them until it meets them.
static void close_further(vec3 joints[HAND_JOINTS], hand_side side, float distance) {
    vec3 axis =
        quat_rotate(skeleton_frame(joints).rotation, (vec3){side == HAND_LEFT ? 1 : -1, 0, 0});
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        bend(joints, skeleton_tip(finger), axis, distance);
    vec3 way = vec_sub(vec_lerp(joints[INDEX_TIP], joints[MIDDLE_TIP], 0.5F), joints[THUMB_TIP]);
    axis = vec_unit(vec_cross(vec_sub(joints[THUMB_TIP], joints[THUMB_TIP - 2]), way), axis);
    bend(joints, THUMB_TIP, axis,
         clamp_f(vec_length(way) - 2 * skeleton_radius(THUMB_TIP), 0, distance));
}

static void act(playing *run, const captured_frame *real) {
    float dt = run->input.dt;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        followed_hand *own = &run->hands[side];
        hand_input *sent = &run->input.hands[side];
        sent->source = HAND_BARE;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            sent->joints[joint] = vec_add(real->joints[side][joint], run->lift->shift);
        float change = (real->gaps[side] < ON_GAP ? dt : -dt) / CLOSING_SECONDS;
        if (run->input.seq == 0)
            change = change > 0 ? 1.0F : 0.0F;
        own->closed = run->style.always ? 1 : clamp_f(own->closed + change, 0, 1);
        close_further(sent->joints, side, own->closed * run->style.further);
        jitter_add(&own->noise, sent->joints, HAND_JOINTS, dt);
    }
    run->input.seq++;
    if (world_submit(run->world, run->user, &run->input) != INPUT_QUEUED)
        must(NULL);
    world_step(run->world, dt);
}

static void watch_hand(playing *run, hand_side side, float gap, bool holding, float time) {
    followed_hand *own = &run->hands[side];
    lift_outcome *found = &run->found;
    if (gap < ON_GAP || (holding && !own->holding))
        own->on_at = time;
    own->holding = holding;
    own->owes |= holding && time >= run->lift->up;
    if (holding)
        own->holding_at = time;
    if (!own->owes || gap < GONE_GAP)
        return;
    found->kept &= !holding || time < own->on_at + GONE_SECONDS || time > run->lift->down;
    if (holding && time + run->input.dt < run->end)
        return;
    if (found->release_count < LIFT_MOST_RELEASES)
        found->releases[found->release_count++] = own->holding_at + run->input.dt - own->on_at;
    own->owes = false;
}

static void measure_depth(playing *run, const hand_view *seen, pose object) {
    for (int link = 0; link < HAND_JOINTS; link++) {
        float radius = skeleton_radius(link);
        capsule at = capsule_in(
            object, (capsule){seen->joints[skeleton_parent(link)], seen->joints[link], 0});
        run->found.depth = max_f(run->found.depth,
                                 radius - test_object_gap(&run->lift->tested, at.a, at.b, radius));
    }
}

static void compare(playing *run, pose real, pose shown, const avatar_view *avatar) {
    vec3 middle = run->recorded->middle;
    hand_side side = avatar->hands[HAND_LEFT].holding ? HAND_LEFT : HAND_RIGHT;
    run->offsets[run->samples] =
        vec_distance(vec_add(vec_add(avatar->hands[side].joints[0], run->shift), run->lift->shift),
                     run->input.hands[side].joints[0]);
    run->distances[run->samples] =
        vec_distance(pose_apply(real, middle), vec_add(pose_apply(shown, middle), run->shift));
    run->angles[run->samples++] = vec_length(rotation_vector(real.rotation, shown.rotation));
}

static void step(playing *run, float time) {
    const captured_lift *lift = run->lift;
    captured_frame real = capture_at(run->recorded, time);
    act(run, &real);
    avatar_view avatar;
    world_view_avatar(run->world, run->user, &avatar);
    object_view object = world_view_object(run->world, 1);
    bool measuring = time > run->measured_at + DEPTH_SECONDS;
    if (measuring)
        run->measured_at = time;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        watch_hand(run, side, real.gaps[side], avatar.hands[side].holding, time);
        if (measuring && avatar.hands[side].holding)
            measure_depth(run, &avatar.hands[side], object.pose);
    }
    if (time <= lift->up)
        run->found.taken = run->found.kept = object.holder;
    else if (time <= lift->down)
        run->found.kept &= object.holder != 0;
    if (time > lift->up && time <= min_f(lift->up + ALOFT_SECONDS, lift->down) &&
        run->samples < MOST_SAMPLES)
        compare(run, real.object, object.pose, &avatar);
}

// The virtual object is not where the next lift will find the real one.
static float end_of(const capture *capture, const captured_lift *lift) {
    float end = min_f(lift->down + AFTER_SECONDS, capture_seconds(capture));
    bool last = lift + 1 == (const captured_lift *)capture->lifts.items + capture->lifts.count;
    return last ? end : max_f(min_f(end, lift[1].up), lift->down);
}

lift_outcome lift_play(const capture *capture, const captured_lift *lift, lift_style style) {
    const double *origin = lift->tested.loaded->origin;
    playing run = {
        .recorded = capture,
        .lift = lift,
        .style = style,
        .end = end_of(capture, lift),
        .world = must(world_create(lift->tested.loaded)),
        .input = {.dt = 1 / (float)style.rate, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}},
        .shift = vec_sub(point_to_vec((point3){origin[0], origin[1], origin[2]}), lift->shift),
        .hands = {{.noise = style.noise}, {.noise = style.noise}}};
    run.hands[HAND_RIGHT].noise.random.state = ~style.noise.random.state;
    run.user = world_join(run.world, (join_options){0});
    int steps = (int)((run.end - lift->still_from) * (float)style.rate);
    for (int done = 0; done <= steps; done++)
        step(&run, lift->still_from + (float)done * run.input.dt);
    world_free(run.world);
    run.found.distance = lift_median(run.distances, run.samples);
    run.found.angle = lift_median(run.angles, run.samples);
    run.found.offset = lift_median(run.offsets, run.samples);
    return run.found;
}
