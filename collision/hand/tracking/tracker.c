#include "collision/hand/tracking/tracker.h"

#include "collision/hand/tracking/joint_lanes.h"

// A controller's hand at rest is a little curled, as a relaxed one is.
#define RESTING_CURL 0.1F

// A frame is a leap when it is this far from where the last two pointed, and also this many metres
// a second off their velocity.
#define LEAP_DISTANCE 0.15F
#define LEAP_SPEED 12.0F

// One stray frame makes three leaps, and a throw outvotes it (pose_history.h). More, it cannot.
enum { LEAPS_OF_ONE_FRAME = 3 };

static void pose_from_controller(const hand_input *input, hand_side side,
                                 vec3 joints[HAND_JOINTS]) {
    float squeeze = clamp_f(input->squeeze, 0, 1);
    float trigger = clamp_f(input->trigger, 0, 1);
    float fist = RESTING_CURL + (1 - RESTING_CURL) * squeeze;
    // The trigger alone pinches; a squeeze closes the whole hand.
    float pinch = max_f(fist, RESTING_CURL + (SKELETON_PINCH - RESTING_CURL) * trigger);
    pose grip = {input->grip.position, quat_unit(input->grip.rotation)};
    skeleton_pose(side, skeleton_wrist_for_grip(side, grip),
                  (float[HAND_FINGERS]){pinch, pinch, fist, fist, fist}, joints);
}

static void track_motion(tracker *tracker, pose palm, float dt) {
    vec3 spin = vec_scale(rotation_vector(tracker->form.palm.rotation, palm.rotation), 1 / dt);
    vec3 velocity = vec_scale(vec_sub(palm.position, tracker->form.palm.position), 1 / dt);
    float weight = dt / (dt + HAND_SPEED_SECONDS);
    tracker->velocity = vec_lerp(tracker->velocity, vec_limit(velocity, THROW_MAX_SPEED), weight);
    tracker->spin = vec_lerp(tracker->spin, vec_limit(spin, THROW_MAX_SPIN), weight);
    tracker->pace = min_f(vec_length(tracker->velocity), vec_length(velocity));
}

static void read_radii(tracker *tracker, const hand_input *input) {
    float *radii = tracker->form.radii;
    if (input->source == HAND_BARE && input->has_radii) {
        tracker->has_radii = true;
        radii[0] = clamp_f(input->radii[0], JOINT_MIN_RADIUS, JOINT_MAX_RADIUS);
        for (unsigned first = 1; first < HAND_JOINTS; first += LANES)
            store(radii + first,
                  lanes_min(lanes_max(load(input->radii + first), splat(JOINT_MIN_RADIUS)),
                            splat(JOINT_MAX_RADIUS)));
    } else if (!tracker->has_radii) {
        skeleton_radii(radii);
    }
}

void tracker_read(tracker *tracker, const hand_input *input, hand_side side, bool continuous,
                  float dt) {
    vec3 joints[HAND_JOINTS];
    const vec3 *given = input->joints;
    if (input->source == HAND_CONTROLLER) {
        pose_from_controller(input, side, joints);
        given = joints;
    }
    // Relative to the wrist, so that a hand reported kilometres away keeps a shape.
    vec3 wrist = given[0];
    joints[0] = (vec3){0, 0, 0};
    UNROLL_IF_NATIVE(24)
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        joints[joint] = vec_sub(given[joint], wrist);
    skeleton_clamp(joints);

    pose palm = {wrist, skeleton_frame(joints).rotation};
    if (continuous) {
        track_motion(tracker, palm, dt);
    } else {
        tracker->velocity = tracker->spin = (vec3){0, 0, 0};
        tracker->pace = 0;
        tracker->history.count = 0;
    }
    tracker->form.palm = palm;

    matrix back = matrix_of((pose){{0, 0, 0}, quat_inverse(palm.rotation)});
    joints_apply(&back, joints, tracker->form.shape);
    read_radii(tracker, input);
    pose_history_add(&tracker->history,
                     (pose){pose_apply(palm, form_palm_middle(&tracker->form)), palm.rotation}, dt);
}

bool tracker_is_blank(const hand_input *input) {
    for (int joint = 1; input->source == HAND_BARE && joint < HAND_JOINTS; joint++)
        if (!vec_equal(input->joints[joint], input->joints[0]))
            return false;
    return input->source == HAND_BARE;
}

void tracker_read_filtered(outlier_filter *filter, tracker *tracker, const hand_input *input,
                           hand_side side, float dt) {
    vec3 before = tracker->form.palm.position;
    vec3 smoothed = tracker->velocity;
    vec3 spin = tracker->spin;
    float pace = tracker->pace;
    tracker_read(tracker, input, side, true, dt);

    vec3 velocity = vec_scale(vec_sub(tracker->form.palm.position, before), 1 / dt);
    float change = vec_distance(velocity, filter->velocity);
    filter->velocity = velocity;
    filter->leaps = change > LEAP_SPEED && change * dt > LEAP_DISTANCE ? filter->leaps + 1 : 0;
    if (filter->leaps == 0)
        return;
    tracker->velocity = smoothed;
    tracker->spin = spin;
    tracker->pace = pace;
    if (filter->leaps > LEAPS_OF_ONE_FRAME)
        tracker->history.count = 0;
}

void tracker_target(const tracker *tracker, pose rig_frame, vec3 head, float reach,
                    hand_form *target) {
    form_copy(target, &tracker->form);
    pose palm = pose_compose(rig_frame, tracker->form.palm);
    vec3 arm = vec_sub(palm.position, head);
    if (vec_length2(arm) > reach * reach)
        palm.position = vec_add(head, vec_limit(arm, reach));
    target->palm = palm;
}
