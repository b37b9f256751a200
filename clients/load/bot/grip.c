#include "clients/load/bot/grip.h"

#include "clients/load/bot/heading.h"
#include "clients/load/bot/mechanism.h"
#include "collision/hand/tracking/skeleton.h"

#define SPARE_OPENING 0.04F // Between the open fingertips, beyond the object's width.
#define TIP_HEIGHT 0.015F   // Of the fingertips over what the object lies on.
#define DEEPEST_GRIP 0.05F  // Of the fingertips below the object's top.
#define HOVER 0.06F
#define CURL_STEP 0.05F
#define HIGHEST_OBJECT 1.7F // Over the feet.
#define LOWEST_OBJECT (-0.3F)
#define CURLED 0.38F   // A controller's hand is just open, since straight fingers would push.
#define APPROACH 0.15F // From the front.
#define PROBE 0.025F   // Each try from the front goes this much further into the bounds.
enum { MIDDLE_FINGER = 2, DIRECTIONS_TRIED = 12 };

static const vec3 UP = {0, 1, 0};

vec3 grip_middle(const known_object *object) {
    return pose_apply(object->view.pose, vec_lerp(object->min, object->max, 0.5F));
}

bool grip_within_height(vec3 point, const bot_view *view) {
    float height = point.y - view->feet.y;
    return height > LOWEST_OBJECT && height < HIGHEST_OBJECT;
}

vec3 grip_hollow(const grip_plan *plan, hand_side side) {
    return pose_apply(plan->wrist, skeleton_hollow(side));
}

float grip_extent(const known_object *object, vec3 direction) {
    vec3 local = quat_rotate(quat_inverse(object->view.pose.rotation), direction);
    return 2 * half_extent(vec_sub(object->max, object->min), local);
}

// The heading within a quarter turn of `facing` along which the bounds are narrowest.
static float narrowest(const known_object *object, float facing) {
    float best = facing;
    for (int i = 0; i < DIRECTIONS_TRIED; i++) {
        float heading = facing + VEC_PI * ((float)i / DIRECTIONS_TRIED - 0.5F);
        if (grip_extent(object, heading_direction(heading)) <
            grip_extent(object, heading_direction(best)))
            best = heading;
    }
    return best;
}

// The gap between thumb and fingers, in the wrist frame: its middle, -Z from thumb to fingers, and
// +Y toward the palm.
static pose jaws(hand_side side, float curl, float *opening) {
    vec3 joints[HAND_JOINTS];
    skeleton_pose(side, POSE_IDENTITY, (float[]){curl, curl, curl, curl, curl}, joints);
    vec3 thumb = joints[skeleton_tip(FINGER_THUMB)];
    vec3 fingers =
        vec_lerp(joints[skeleton_tip(FINGER_INDEX)], joints[skeleton_tip(MIDDLE_FINGER)], 0.5F);
    *opening = vec_distance(thumb, fingers);
    vec3 z = vec_unit(vec_sub(thumb, fingers), (vec3){0, 0, 1});
    vec3 y = vec_unit(vec_cross(z, (vec3){1, 0, 0}), UP);
    return (pose){vec_lerp(thumb, fingers, 0.5F), quat_from_axes(vec_cross(y, z), y, z)};
}

// The most closed hand that still goes round `width`.
static float curl_for(hand_side side, float width) {
    int steps = 0;
    for (; (float)(steps + 1) * CURL_STEP < SKELETON_PINCH; steps++) {
        float opening;
        jaws(side, (float)(steps + 1) * CURL_STEP, &opening);
        if (opening < width + SPARE_OPENING)
            break;
    }
    return (float)steps * CURL_STEP;
}

static grip_plan from_above(const known_object *object, hand_side side, float heading,
                            unsigned attempt, rng *rng) {
    float across = narrowest(object, heading);
    vec3 spot = grip_middle(object);
    if (attempt > 0) {
        across += rng_spread(rng, 0.8F);
        vec3 along = heading_direction(across + VEC_PI / 2);
        spot = vec_mad(spot, along, rng_spread(rng, 0.25F * grip_extent(object, along)));
    }
    float tall = grip_extent(object, UP);
    float bottom = spot.y - tall / 2;
    spot.y = bottom + max_f(TIP_HEIGHT, tall - DEEPEST_GRIP);

    grip_plan plan = {.outward = UP,
                      .curl = curl_for(side, grip_extent(object, heading_direction(across)))};
    float opening;
    pose wrist_in_jaws = pose_relative(jaws(side, plan.curl, &opening), POSE_IDENTITY);
    plan.wrist = pose_compose((pose){spot, heading_rotation(across)}, wrist_in_jaws);
    plan.clearance = bottom + tall + HOVER - spot.y;
    plan.height = plan.wrist.position.y - bottom;
    return plan;
}

// With the thumb up, and the fingers toward the object.
static grip_plan from_the_front(const known_object *object, hand_side side, mechanism_handle at) {
    quat upright = quat_about((vec3){1, 0, 0}, VEC_PI / 2 - asinf(clamp_f(at.outward.y, -1, 1)));
    quat facing = heading_rotation(heading_of(vec_scale(at.outward, -1)));
    pose wrist = skeleton_wrist_for_grip(side, (pose){at.point, quat_mul(facing, upright)});
    return (grip_plan){.wrist = wrist,
                       .curl = CURLED,
                       .outward = at.outward,
                       .clearance = APPROACH,
                       .height =
                           wrist.position.y - grip_middle(object).y + grip_extent(object, UP) / 2,
                       .controller = true};
}

grip_plan grip_choose(const known_object *object, hand_side side, vec3 eyes, unsigned attempt,
                      rng *rng) {
    vec3 way = vec_level(vec_sub(grip_middle(object), eyes));
    if (object->loose && !object->view.socket)
        return from_above(object, side, heading_of(way), attempt, rng);
    mechanism_handle at = {grip_middle(object), vec_unit(vec_scale(way, -1), UP)};
    if (object->loose)
        at.point = vec_mad(at.point, at.outward, PROBE);
    else
        at = mechanism_find_handle(object, eyes);
    at.point = vec_mad(at.point, at.outward, -PROBE * (float)attempt);
    return from_the_front(object, side, at);
}
