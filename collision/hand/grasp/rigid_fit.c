#include "collision/hand/grasp/rigid_fit.h"

#define ANCHORED_LINKS (JAW_LINKS | FINGER_LINKS)

// Skin is soft and joints are estimates, so real fingers that hold something are between these two
// gaps. Beyond them, they push it out or let it settle toward them.
#define DEEPEST_GAP (-0.007F)
#define WIDEST_GAP 0.001F

#define FULL_GAP (-0.003F) // A link bears fully from here in, and less up to GRASP_RANGE.
#define INNER_WEIGHT 0.5F  // Of a link that is not a fingertip.
#define SLIP 0.002F        // A link that is this far from its anchor drags that along.

// The object's inertia resists like a contact of this weight at its centre of mass...
#define RESISTANCE 0.2F
#define SUPPORTED_RESISTANCE 1.5F
#define GYRATION 0.3F // ...spread over this share of the square of its radius.

#define SQUEEZE_SPEED 0.05F // Contacts that close or open faster than this move nothing.

// Errors add up while fingers shift their grip, and the real object is still among them. So a limit
// on its drift holds it there, and draws in one that is small enough to be turned in the hand.
#define DRIFT_MARGIN 0.015F
#define LEAST_MAX_DRIFT 0.02F
#define DRIFT_SPEED 0.03F
#define DRIFT_SECONDS 0.1F
#define THUMB_SHARE (1.0F / 3) // Of the middle of the pads.

static vec3 point_along(const vec3 joints[HAND_JOINTS], int link, float along) {
    return vec_lerp(joints[skeleton_parent(link)], joints[link], along);
}

static void anchor_link(fit_anchor *own, const hand_contacts *hand, int link, float noise) {
    const link_contact *touch = &hand->contacts[link];
    vec3 pull = own->weight > 0 ? vec_sub(point_along(hand->joints, link, own->along), own->anchor)
                                : (vec3){0, 0, 0};
    float outward = vec_dot(pull, touch->normal);
    float wanted =
        clamp_f(outward, touch->gap - WIDEST_GAP - noise, touch->gap - DEEPEST_GAP + noise);
    pull = vec_mad(pull, touch->normal, clamp_f(wanted, -SLIP, SLIP) - outward);

    vec3 start = hand->joints[skeleton_parent(link)];
    vec3 bone = vec_sub(hand->joints[link], start);
    own->along = clamp_f(vec_dot(vec_sub(touch->point, start), bone) / vec_length2(bone), 0, 1);
    own->anchor = vec_sub(point_along(hand->joints, link, own->along), pull);
    float bearing = clamp_f((GRASP_RANGE - touch->gap) / (GRASP_RANGE - FULL_GAP), 0, 1);
    own->weight = bearing * bearing * (link == skeleton_tip(link / 5) ? 1 : INNER_WEIGHT);
}

void fit_anchor_contacts(rigid_fit *fit, const hand_contacts *hand, float noise) {
    fit_anchor *own = fit->anchors;
    for (uint32_t links = ANCHORED_LINKS; links; links &= links - 1, own++) {
        if (hand->near & links & -links)
            anchor_link(own, hand, __builtin_ctz(links), noise);
        else
            *own = (fit_anchor){.weight = 0};
    }
}

// The anchors that bear, and how each is pulled.
typedef struct {
    const object_shape *shape;
    float resistance;
    int count;
    fit_anchor *anchors[FIT_ANCHORS];
    vec3 pulls[FIT_ANCHORS];
    float weights[FIT_ANCHORS];
} pulling;

// A small rigid motion.
typedef struct {
    vec3 centre, shift, turn;
} twist;

static vec3 twist_at(const twist *motion, vec3 point) {
    return vec_add(motion->shift, vec_cross(motion->turn, vec_sub(point, motion->centre)));
}

static void add_inertia(vec3 rows[3], vec3 arm, float weight) {
    vec3 heavy = vec_scale(arm, weight);
    float square = vec_dot(arm, heavy);
    rows[0] = vec_add(rows[0], vec_mad((vec3){square, 0, 0}, heavy, -arm.x));
    rows[1] = vec_add(rows[1], vec_mad((vec3){0, square, 0}, heavy, -arm.y));
    rows[2] = vec_add(rows[2], vec_mad((vec3){0, 0, square}, heavy, -arm.z));
}

// By least squares. About the weighted middle, the shift and the turn are found apart.
static twist solve(const pulling *pulling) {
    float total = pulling->resistance;
    twist motion = {.centre = vec_scale(pulling->shape->mass_centre, total)};
    for (int i = 0; i < pulling->count; i++) {
        total += pulling->weights[i];
        motion.centre = vec_mad(motion.centre, pulling->anchors[i]->anchor, pulling->weights[i]);
        motion.shift = vec_mad(motion.shift, pulling->pulls[i], pulling->weights[i]);
    }
    motion.centre = vec_scale(motion.centre, 1 / total);
    motion.shift = vec_scale(motion.shift, 1 / total);

    float own = pulling->resistance * GYRATION * pulling->shape->radius * pulling->shape->radius;
    vec3 rows[3] = {{own, 0, 0}, {0, own, 0}, {0, 0, own}};
    add_inertia(rows, vec_sub(pulling->shape->mass_centre, motion.centre), pulling->resistance);
    vec3 torque = {0, 0, 0};
    for (int i = 0; i < pulling->count; i++) {
        vec3 arm = vec_sub(pulling->anchors[i]->anchor, motion.centre);
        add_inertia(rows, arm, pulling->weights[i]);
        torque = vec_mad(torque, vec_cross(arm, pulling->pulls[i]), pulling->weights[i]);
    }
    vec3 columns[3] = {vec_cross(rows[1], rows[2]), vec_cross(rows[2], rows[0]),
                       vec_cross(rows[0], rows[1])};
    motion.turn = vec_scale((vec3){vec_dot(columns[0], torque), vec_dot(columns[1], torque),
                                   vec_dot(columns[2], torque)},
                            1 / vec_dot(rows[0], columns[0]));
    return motion;
}

// A link that goes its own way is sliding, or on its way to a new place.
static void discount_sliding(pulling *pulling, const twist *motion, float allowed) {
    for (int i = 0; i < pulling->count; i++) {
        vec3 off = vec_sub(pulling->pulls[i], twist_at(motion, pulling->anchors[i]->anchor));
        pulling->weights[i] =
            pulling->anchors[i]->weight / (1 + vec_length2(off) / (allowed * allowed));
    }
}

// How far the links have moved apart, on average.
static float spread_of(const pulling *pulling, const twist *motion) {
    float spread = 0;
    float total = 0;
    for (int i = 0; i < pulling->count; i++) {
        vec3 arm = vec_sub(pulling->anchors[i]->anchor, motion->centre);
        vec3 off = vec_sub(pulling->pulls[i], twist_at(motion, pulling->anchors[i]->anchor));
        spread += pulling->anchors[i]->weight * vec_dot(off, vec_unit(arm, arm));
        total += pulling->anchors[i]->weight;
    }
    return spread / total;
}

// Leaves each anchor as far behind its link as friction allows, once the object has made this
// `share` of the motion.
static void drag_anchors(const pulling *pulling, const twist *motion, float share, float spread,
                         float noise) {
    for (int i = 0; i < pulling->count; i++) {
        vec3 *anchor = &pulling->anchors[i]->anchor;
        vec3 arm = vec_sub(*anchor, motion->centre);
        vec3 rigid = twist_at(motion, *anchor);
        vec3 left = vec_mad(vec_sub(pulling->pulls[i], rigid), vec_unit(arm, arm), -spread);
        left = vec_scale(vec_limit(left, SLIP + noise), share);
        *anchor = vec_add(*anchor, vec_sub(vec_mad(pulling->pulls[i], rigid, -share), left));
    }
}

static pose follow_anchors(rigid_fit *fit, const vec3 joints[HAND_JOINTS],
                           const fit_conditions *given, float dt) {
    pulling pulling = {.shape = given->shape,
                       .resistance = given->supported ? SUPPORTED_RESISTANCE : RESISTANCE};
    fit_anchor *own = fit->anchors;
    for (uint32_t links = ANCHORED_LINKS; links; links &= links - 1, own++) {
        if (own->weight == 0)
            continue;
        pulling.anchors[pulling.count] = own;
        pulling.weights[pulling.count] = own->weight;
        pulling.pulls[pulling.count++] =
            vec_sub(point_along(joints, __builtin_ctz(links), own->along), own->anchor);
    }
    if (pulling.count < 2)
        return POSE_IDENTITY;
    twist motion = solve(&pulling);
    float spread = spread_of(&pulling, &motion);
    discount_sliding(&pulling, &motion, SLIP + given->noise);
    motion = solve(&pulling);
    float share = given->squeezed
                      ? 0
                      : clamp_f(2 - abs_f(spread) / (SQUEEZE_SPEED * dt + given->noise / 4), 0, 1);
    drag_anchors(&pulling, &motion, share, spread, given->noise);
    vec3 half = vec_scale(motion.turn, share / 2);
    quat turn = quat_unit((quat){half.x, half.y, half.z, 1});
    vec3 centre = vec_mad(motion.centre, motion.shift, share);
    return (pose){vec_sub(centre, quat_rotate(turn, motion.centre)), turn};
}

static vec3 middle_of_pads(const vec3 joints[HAND_JOINTS]) {
    vec3 middle = {0, 0, 0};
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        middle = vec_mad(middle, point_along(joints, skeleton_tip(finger), 0.5F),
                         finger == FINGER_THUMB ? THUMB_SHARE : (1 - THUMB_SHARE) / 4);
    return middle;
}

pose fit_follow(rigid_fit *fit, const vec3 joints[HAND_JOINTS], const fit_conditions *given,
                float dt) {
    pose motion = follow_anchors(fit, joints, given, dt);
    vec3 inward = vec_sub(middle_of_pads(joints), pose_apply(motion, given->shape->centre));
    float distance = vec_length(inward);
    if (fit->max_drift == 0 || fit->max_drift > distance + DRIFT_MARGIN)
        fit->max_drift = distance + DRIFT_MARGIN;
    if (given->shape->radius < GRASP_SMALL_RADIUS)
        fit->max_drift =
            max_f(fit->max_drift - given->uncertainty * dt * DRIFT_SPEED, LEAST_MAX_DRIFT);
    if (distance > fit->max_drift)
        motion.position = vec_mad(
            motion.position, inward,
            ease_f(0, (1 - fit->max_drift / distance) * given->uncertainty, DRIFT_SECONDS, dt));
    return motion;
}
