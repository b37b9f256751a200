#include "tests/grasps/script.h"

#include "tests/support/frame.h"

#define APPROACH 0.2F     // Metres.
#define LIFT 0.35F        // Metres.
#define AIM_ERROR 0.008F  // On each axis, either way...
#define AIM_TILT 0.35F    // ...and radians.
#define DEEPEST 0.04F     // How far behind the fingertips a wide object may be taken.
#define PALM_PRESS 0.005F // How far a user pushes their palm into what they see it touch.

enum { FITS = 24, MOST_DRAWS = 200 };

#define UP ((vec3){0, 1, 0})

// Somewhere to take the object by: X is across it, and Y is the way that the hand comes, never from
// below the table. A short line finds a rim or a handle, and a long one the whole body.
static pose draw_site(const specimen *thing, random_source *random, float *width) {
    vec3 across;
    vec3 point = specimen_sample(thing, random, &across);
    if (random_bits(random) & 1)
        across = vec_unit(vec_level(random_direction(random)), across);
    across = vec_scale(across, random_bits(random) & 1 ? 1 : -1);
    float half = random_between(random, 0.015F, 0.12F);
    vec3 a = vec_mad(point, across, -half);
    vec3 b = vec_mad(point, across, half);
    vec3 first = vec_mad(a, across, min_f(specimen_cast(thing, a, b), half));
    vec3 last = vec_mad(b, across, -min_f(specimen_cast(thing, b, a), half));
    *width =
        specimen_contains(thing, a) || specimen_contains(thing, b) ? 1 : vec_distance(first, last);
    vec3 ahead = frame_square_to(random_direction(random), across);
    return (pose){vec_lerp(first, last, 0.5F),
                  frame_of(across, vec_scale(ahead, ahead.y > 0 ? -1 : 1))};
}

// The same frame between the thumb and the leading finger, when they have closed to `width`.
// Returns false if they never were that far apart.
static bool fit_grip(const script *plan, float width, float from_phase, pose *grip) {
    int tip = skeleton_tip(plan->acted->source->lead);
    float wanted = width + script_radius(plan, THUMB_TIP) + script_radius(plan, tip);
    vec3 joints[HAND_JOINTS];
    int fit = 0;
    do
        gesture_shape(plan->acted, from_phase + (float)fit / FITS, plan->side, plan->length,
                      joints);
    while (!plan->passes && vec_distance(joints[THUMB_TIP], joints[tip]) > wanted && ++fit <= FITS);
    vec3 middle = vec_lerp(joints[THUMB_TIP], joints[tip], 0.5F);
    vec3 across = vec_unit(vec_sub(joints[tip], joints[THUMB_TIP]), UP);
    vec3 web = vec_lerp(joints[THUMB_TIP - 2], joints[tip - 3], 0.5F);
    *grip = (pose){middle, frame_of(across, vec_sub(middle, web))};
    return plan->passes || fit > 0;
}

// Fingers go wherever the gesture takes them, but a user stops when their palm arrives.
static bool palm_has_room(const specimen *thing, const script *plan) {
    vec3 joints[HAND_JOINTS];
    gesture_shape(plan->acted, 0, plan->side, plan->length, joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        if (joint % 5 > 1)
            continue;
        vec3 at = pose_apply(plan->arrival, joints[joint]);
        float room = script_radius(plan, joint) - PALM_PRESS;
        if (at.y < room || specimen_gap(thing, at, vec_sub(at, plan->way), room) < room)
            return false;
    }
    return true;
}

static bool aim(const specimen *thing, script *plan, random_source *random) {
    float width;
    pose site = draw_site(thing, random, &width);
    pose grip;
    bool fits = fit_grip(plan, width, plan->passes ? GESTURE_CLOSED : 0, &grip);
    vec3 ahead = quat_rotate(site.rotation, UP);
    float depth = random_between(random, 0, min_f(width, DEEPEST));
    site.position = vec_add(vec_mad(site.position, ahead, depth), random_point(random, AIM_ERROR));
    vec3 axis = random_direction(random);
    site.rotation = quat_mul(quat_about(axis, random_between(random, 0, AIM_TILT)), site.rotation);
    plan->arrival = pose_compose(site, pose_relative(grip, POSE_IDENTITY));
    plan->way = vec_scale(ahead, APPROACH);
    return fits && palm_has_room(thing, plan);
}

static script draw_user(const gesture *acted, random_source *random) {
    script plan = {.acted = acted, .side = random_bits(random) & 1};
    plan.length = random_between(random, 0.14F, 0.22F);
    plan.sway = vec_add((vec3){4, 4, 4}, random_point(random, 2));
    return plan;
}

static void draw_times(script *plan, random_source *random) {
    const gesture_source *source = plan->acted ? plan->acted->source : NULL;
    bool recorded = source && !source->open;
    // One close in four is slow.
    float pace =
        random_bits(random) % 4 ? random_between(random, 0.7F, 1.4F) : random_between(random, 2, 4);
    plan->arrived = random_between(random, 0.25F, 0.7F);
    plan->closing = plan->arrived + random_between(random, -0.1F, 0.15F);
    plan->closed = plan->closing + pace * (recorded ? source->times[1] - source->times[0] : 0.35F);
    plan->lifting = plan->closed + random_between(random, 0, 0.25F);
    plan->lifted = plan->lifting + random_between(random, 0.4F, 0.8F);
    plan->opening = plan->lifted + SCRIPT_CARRY_SECONDS;
    plan->opened = plan->opening + (recorded ? source->times[3] - source->times[2]
                                             : random_between(random, 0.15F, 0.6F));
    float hold = recorded ? source->times[2] - source->times[1] : 1;
    plan->holds = (int)((plan->opening - plan->closed) / hold) | 1;
}

// After MOST_DRAWS the user tries a hopeless reach, which is then counted like any other.
static void draw_aim(const specimen *thing, script *plan, random_source *random) {
    for (int draws = 0; draws < MOST_DRAWS && !aim(thing, plan, random);)
        draws++;
}

script script_reach(const specimen *thing, const gesture *acted, random_source *random) {
    script plan = draw_user(acted, random);
    draw_aim(thing, &plan, random);
    draw_times(&plan, random);
    return plan;
}

script script_pass(const specimen *thing, const gesture *acted, random_source *random) {
    script plan = draw_user(acted, random);
    plan.passes = true;
    draw_aim(thing, &plan, random);
    if (random_bits(random) & 1)
        plan.way = vec_scale(vec_unit(vec_level(random_direction(random)), UP), APPROACH);
    plan.arrived = APPROACH / random_between(random, 0.1F, 1);
    plan.closing = plan.closed = -random_between(random, 0, 7); // Where the recording starts.
    plan.opening = plan.opened = 2 * plan.arrived;
    return plan;
}

script script_squeeze(const specimen *thing, random_source *random) {
    script plan = draw_user(NULL, random);
    plan.length = 0.19F;
    vec3 normal;
    do {
        vec3 point = specimen_sample(thing, random, &normal);
        vec3 away = random_direction(random);
        plan.arrival.position = vec_mad(point, away, random_between(random, 0, 0.06F));
        plan.arrival.rotation = random_rotation(random);
        plan.way = vec_scale(away, -APPROACH);
        normal = vec_sub(skeleton_wrist_for_grip(plan.side, plan.arrival).position,
                         plan.arrival.position);
    } while (plan.way.y > 0 || normal.y < 0 || vec_dot(normal, plan.way) > 0 ||
             specimen_contains(thing, plan.arrival.position));
    draw_times(&plan, random);
    return plan;
}

static float share_of(float time, float from, float to) {
    return clamp_f((time - from) / (to - from), 0, 1);
}

pose script_wrist(const script *plan, float time) {
    pose at = plan->arrival;
    float gone = plan->passes ? time / plan->arrived : gesture_ease(time / plan->arrived);
    at.position = vec_mad(at.position, plan->way, gone - 1);
    if (plan->passes)
        return at;
    at.position.y += LIFT * gesture_ease(share_of(time, plan->lifting, plan->lifted));
    float carried = time - plan->lifted;
    float vigour = gesture_ease(carried);
    vec3 swing = {sinf(plan->sway.x * carried), sinf(plan->sway.y * carried) / 2,
                  sinf(plan->sway.z * carried)};
    at.position = vec_mad(at.position, swing, 0.15F * vigour);
    quat turn = quat_about(vec_unit(swing, UP), 0.6F * vigour * vec_length(swing));
    at.rotation = quat_mul(at.rotation, turn);
    return at;
}

float script_phase(const script *plan, float time) {
    if (time < plan->closed)
        return share_of(time, plan->closing, plan->closed);
    if (time > plan->opening && !plan->passes)
        return GESTURE_OPENING + share_of(time, plan->opening, plan->opened);
    float played = share_of(time, plan->closed, plan->opening) * (float)plan->holds;
    if (plan->passes) {
        const float *times = plan->acted->source->times;
        played = (time - plan->closed) / max_f(times[2] - times[1], 0.1F);
    }
    return GESTURE_CLOSED + 1 - fabsf(fmodf(played, 2) - 1);
}

void script_joints(const script *plan, float time, vec3 joints[HAND_JOINTS]) {
    gesture_shape(plan->acted, script_phase(plan, time), plan->side, plan->length, joints);
    pose wrist = script_wrist(plan, time);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        joints[joint] = pose_apply(wrist, joints[joint]);
}
