#include "collision/hand/grasp/grasp.h"

// The keep-contact rule: contacts stand until the hand has moved this far over the object, and are
// tested at most about 30 times a second.
#define RETEST_DISTANCE 0.003F
#define RETEST_SECONDS 0.03F

// Of a finger's openness, against where it would just touch the object.
#define PRESSING_DEPTH 0.025F // From here in, it presses on the object wherever its contacts are.
#define SUNK_DEPTH 0.06F
#define CLEAR_OF_IT 0.036F
#define OPENNESS_PER_GAP 1.5F

// Of a finger's openness, against where it settled.
#define RELEASE_OPENING 0.022F
#define FAR_AHEAD 0.04F             // With another finger nearing this, less will do...
#define STARTED_OPENING 0.012F      // ...down to this...
#define SUNK_STARTED_OPENING 0.008F // ...or this, deep in the object.
#define LEAVING_OPENING 0.03F       // A finger that has opened this far only brushes the object...
#define SLIPPING_OPENING 0.009F     // ...and after a squeeze, one that has opened this far.
#define FLUNG_OPENING 0.06F

// A squeeze is a long closing that ends deep in the object, or with the fingertips together.
#define SQUEEZE_TRAVEL 0.04F
#define FIST_TRAVEL 0.15F // A closing this long is one wherever it ends.
#define SQUEEZE_PINCH 0.025F
#define SHUT_PINCH 0.018F   // There is no space for anything between such tips.
#define LEADING_SHARE 0.55F // A finger that closed under this share of another only came along.
#define PINCH_CLOSING_SECONDS 0.05F
#define PINCH_OPENING_SECONDS 1.0F

// Fingers that all close or open move the object nowhere. That is so of any brisk change of
// openness, and of the slowest while a still hand finishes the closing that took it.
#define BRISK_OPENING 0.016F
#define TIGHTENING 0.003F
#define TIGHTENING_SPEED 0.02F

#define SHIFT_SECONDS 0.2F     // Over which a finger's motion is taken.
#define SHIFT_QUICK_SHARE 0.3F // Of the quick openness in it.
#define SHIFT_SCALE 0.001F     // Motion times seconds that makes 1 of `shifting`.
#define SHIFT_FADE_SECONDS 2.0F
#define LEAST_SHIFTING 0.3F
#define MOST_SHIFTING 1.8F
#define SUNK_UNCERTAINTY 0.5F // With more, even a finger that had sunk is measured again.

// What full uncertainty adds to GRASP_RANGE, RELEASE_OPENING, LEAVING_OPENING and CLEAR_OF_IT.
#define UNCERTAIN_RANGE 0.008F
#define UNCERTAIN_RELEASE 0.01F
#define UNCERTAIN_LEAVING 0.03F
#define UNCERTAIN_CLEAR 0.04F

void grasp_reset(grasp *grasp, const hand_form *tracked, bool controller) {
    *grasp = (struct grasp){.controller = controller, .smoothing.correction = POSE_IDENTITY};
    intent_reset(&grasp->intent, tracked);
}

static void track_grip(grasp *grasp, const hand_form *tracked, float dt) {
    float noise = smoothing_noise(&grasp->smoothing);
    float opening = 0;
    float closing = 0;
    float pinch = HAND_SPAN;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &grasp->intent.fingers[finger];
        finger_grip *grip = &grasp->fingers[finger];
        grip->travel = max_f(grip->travel, intent_travel(&grasp->intent, finger));
        grip->slow = ease_f(grip->slow, motion->steady, SHIFT_SECONDS, dt);
        float moved =
            motion->steady + SHIFT_QUICK_SHARE * (motion->quick - motion->steady) - grip->slow;
        opening += max_f(moved - noise, 0);
        closing += max_f(-moved - noise, 0);
        pinch = min_f(
            pinch, vec_distance(tracked->shape[THUMB_TIP], tracked->shape[skeleton_tip(finger)]));
    }
    grasp->tightening = grasp->tightening && grasp_opening(grasp) < -TIGHTENING &&
                        grasp->intent.speed < TIGHTENING_SPEED;
    grasp->pinch =
        grasp->pinch == 0
            ? pinch
            : ease_f(grasp->pinch, pinch,
                     pinch < grasp->pinch ? PINCH_CLOSING_SECONDS : PINCH_OPENING_SECONDS, dt);
    grasp->shifting = min_f(ease_f(grasp->shifting, 0, SHIFT_FADE_SECONDS, dt) +
                                min_f(opening, closing) * dt / SHIFT_SCALE,
                            MOST_SHIFTING);
}

void grasp_track(grasp *grasp, const hand_form *tracked, const hand_input *input, float dt) {
    intent_track(&grasp->intent, tracked, input, grasp->gripping, dt);
    if (grasp->gripping)
        track_grip(grasp, tracked, dt);
    if (!grasp->controller)
        smoothing_listen(&grasp->smoothing, tracked, dt);
}

static void note_touching(grasp *grasp, const opposition *found, uint32_t fingers) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (fingers >> finger & 1)
            grasp->fingers[finger].touching =
                grasp->intent.fingers[finger].quick - OPENNESS_PER_GAP * found->gaps[finger];
}

void grasp_start(grasp *grasp, const opposition *found) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        finger_motion *motion = &grasp->intent.fingers[finger];
        motion->settled = max_f(motion->settled, motion->quick); // It may have opened just before.
        motion->steady = max_f(motion->steady, motion->quick);
        grasp->fingers[finger] =
            (finger_grip){intent_travel(&grasp->intent, finger), motion->steady, motion->quick};
    }
    note_touching(grasp, found, found->fingers);
    grasp->gripping = grasp->opposing = found->fingers;
    grasp->near = grasp->tightening = true;
    grasp->untested = RETEST_DISTANCE;
    grasp->wait = grasp->pinch = grasp->shifting = 0;
    grasp->fit = (rigid_fit){.max_drift = 0};
}

void grasp_resume(grasp *grasp, const hand_form *tracked, bool controller, uint32_t fingers) {
    grasp_reset(grasp, tracked, controller);
    smoothing_start(&grasp->smoothing, tracked);
    grasp->intent.squeezed = controller;
    opposition found = {.fingers = controller ? 0 : fingers & ALL_FINGERS};
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        found.gaps[finger] = -SUNK_DEPTH;
    grasp_start(grasp, &found);
}

void grasp_end(grasp *grasp, bool opened) {
    if (opened)
        intent_note_release(&grasp->intent);
    grasp->gripping = grasp->opposing = grasp->unmoved = grasp->press.links = grasp->snap.snapped =
        0;
    grasp->shifting = 0;
    grasp->snap.tries = 0;
    grasp->smoothing.correction = POSE_IDENTITY;
}

void grasp_plan_snap(grasp *grasp, pose palm, const vec3 shape[HAND_JOINTS]) {
    grasp->snap.tries = GRIP_SNAP_TRIES;
    grasp->snap.palm = palm;
    __builtin_memcpy(grasp->snap.shape, shape, sizeof grasp->snap.shape);
}

float grasp_uncertainty(const grasp *grasp) {
    return clamp_f(grasp->shifting - LEAST_SHIFTING, 0, 1);
}

static uint32_t fingers_deeper_than(const grasp *grasp, float depth) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &grasp->intent.fingers[finger];
        float inside = grasp->fingers[finger].touching - min_f(motion->settled, motion->quick);
        fingers |= (uint32_t)(inside > depth) << finger;
    }
    return fingers;
}

uint32_t grasp_sunk_fingers(const grasp *grasp) {
    return grasp->gripping ? grasp->gripping & fingers_deeper_than(grasp, SUNK_DEPTH) : 0;
}

bool grasp_is_placed(const grasp *grasp) {
    return grasp->press.links ||
           (grasp->opposing && grasp->pinch > SHUT_PINCH && grasp_is_light(grasp));
}

// Finds the contacts of the smoothed hand, whose palm is at `palm` in the object's frame.
static void test_contacts(grasp *grasp, const hand_form *tracked, const collision_world *collision,
                          object_slot slot, pose palm, uint32_t sunk) {
    mesh_bvh mesh = object_bvh(collision, slot);
    float uncertainty = grasp_uncertainty(grasp);
    float range = GRASP_RANGE + uncertainty * UNCERTAIN_RANGE;
    hand_contacts hand;
    contacts_start(&hand, palm, grasp->smoothing.shape, tracked->radii);
    contacts_find(&hand, &mesh, JAW_LINKS | FINGER_LINKS, range);
    grasp->near = hand.near != 0;

    opposition found = {.fingers = 0};
    quat from_tracking = quat_mul(palm.rotation, quat_inverse(tracked->palm.rotation));
    opposition_of_contacts(&found, &hand, JAW_LINKS | FINGER_LINKS, range);
    opposition_of_hooks(&found, &hand, quat_rotate(from_tracking, (vec3){0, 1, 0}), range);
    if (!found.fingers || sunk)
        opposition_of_tips(&found, &hand, &mesh, ALL_FINGERS & ~found.fingers, range,
                           2 * object_at(collision, slot)->radius);
    grasp->opposing = found.fingers;
    note_touching(grasp, &found, found.fingers & ~(uncertainty > SUNK_UNCERTAINTY ? 0 : sunk));

    if (sunk)
        hand.near = 0;
    else if (grasp_is_placed(grasp))
        grasp_plan_snap(grasp, palm, grasp->smoothing.shape);
    fit_anchor_contacts(&grasp->fit, &hand, smoothing_noise(&grasp->smoothing));
}

static bool is_squeezing(const grasp *grasp) {
    return grasp->tightening ||
           (grasp->shifting < LEAST_SHIFTING && abs_f(grasp_opening(grasp)) > BRISK_OPENING);
}

pose grasp_follow(grasp *grasp, const hand_form *tracked, const collision_world *collision,
                  object_slot slot, pose in_palm, float dt) {
    grasp->wait = max_f(grasp->wait - dt, 0);
    bool due = grasp->untested >= RETEST_DISTANCE && grasp->wait == 0;
    if (!due && smoothing_fingers_are_still(&grasp->smoothing) &&
        (!grasp->unmoved || smoothing_palm_is_still(&grasp->smoothing)))
        return POSE_IDENTITY;
    pose palm = pose_relative(in_palm, POSE_IDENTITY);
    uint32_t sunk = grasp_sunk_fingers(grasp);
    pose motion = POSE_IDENTITY;
    if (!sunk) {
        hand_contacts hand;
        contacts_start(&hand, palm, grasp->smoothing.shape, tracked->radii);
        fit_conditions given = {.shape = object_shape_of(collision, slot),
                                .supported = grasp->unmoved,
                                .squeezed = is_squeezing(grasp),
                                .uncertainty = grasp_uncertainty(grasp),
                                .noise = smoothing_noise(&grasp->smoothing)};
        motion = fit_follow(&grasp->fit, hand.joints, &given, dt);
    }
    if (due) {
        grasp->untested = 0;
        grasp->wait = RETEST_SECONDS;
        test_contacts(grasp, tracked, collision, slot, pose_relative(motion, palm), sunk);
    }
    return motion;
}

// Halfway between the mean and the least.
float grasp_opening(const grasp *grasp) {
    float sum = 0;
    float count = 0;
    float least = HAND_SPAN;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        if (!(grasp->gripping >> finger & 1))
            continue;
        sum += intent_opening(&grasp->intent, finger);
        least = min_f(least, intent_opening(&grasp->intent, finger));
        count++;
    }
    return count > 0 ? (sum / count + least) / 2 : 0;
}

// The fingers that made the grasp, and the most that any closed.
static uint32_t find_leaders(const grasp *grasp, float *travel) {
    *travel = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        *travel = max_f(*travel, grasp->fingers[finger].travel);
    uint32_t leaders = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        leaders |= (uint32_t)(grasp->fingers[finger].travel > LEADING_SHARE * *travel) << finger;
    return leaders;
}

// With no contact to go by, fingers keep the object until they open or are well clear of it.
static uint32_t keepers_without_contact(const grasp *grasp, uint32_t opened, float uncertainty) {
    uint32_t keeping = (uncertainty > GRASP_UNCERTAIN ? ALL_FINGERS : grasp->gripping) & ~opened;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (grasp->intent.fingers[finger].quick >
            grasp->fingers[finger].touching + CLEAR_OF_IT + uncertainty * UNCERTAIN_CLEAR)
            keeping &= ~(1U << finger);
    return keeping;
}

// The fingers that have not opened while they press on the object or oppose across it.
static uint32_t keepers(const grasp *grasp, uint32_t opened, float leaving, float uncertainty) {
    uint32_t keeping =
        (grasp->gripping & fingers_deeper_than(grasp, PRESSING_DEPTH) & ~opened) |
        (grasp->opposing &
         ~intent_opened_fingers(&grasp->intent, leaving + uncertainty * UNCERTAIN_LEAVING));
    return keeping ? keeping : keepers_without_contact(grasp, opened, uncertainty);
}

// A hand that opens from a squeeze passes back through the surface, which is no new grip. So the
// fingers that made the squeeze decide.
static uint32_t keepers_of_squeeze(const grasp *grasp, uint32_t leaders, float uncertainty) {
    float farthest = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        farthest = max_f(farthest, intent_opening(&grasp->intent, finger));
    float least = grasp_sunk_fingers(grasp) ? SUNK_STARTED_OPENING : STARTED_OPENING;
    float enough = clamp_f(FAR_AHEAD - farthest, least, RELEASE_OPENING);
    uint32_t opened =
        intent_opened_fingers(&grasp->intent, enough + uncertainty * UNCERTAIN_RELEASE);
    uint32_t deciding = grasp->gripping & leaders ? grasp->gripping & leaders : leaders;
    if (!(deciding & ~opened))
        return 0;
    return keepers(grasp, opened, SLIPPING_OPENING, uncertainty) |
           (grasp->gripping & leaders & ~opened);
}

bool grasp_keeps(grasp *grasp, bool helped) {
    if (grasp->controller)
        return grasp->intent.squeezed;
    float uncertainty = helped ? 0 : grasp_uncertainty(grasp);
    float travel;
    uint32_t leaders = find_leaders(grasp, &travel);
    // Fingers that closed along with a sunk one share its grip, unless that is a pinch.
    if (grasp->pinch > SQUEEZE_PINCH && grasp_sunk_fingers(grasp))
        grasp->gripping |= leaders & fingers_deeper_than(grasp, SUNK_DEPTH) &
                           intent_steady_fingers(&grasp->intent);
    bool squeezed =
        travel > SQUEEZE_TRAVEL && uncertainty < GRASP_UNCERTAIN &&
        (travel > FIST_TRAVEL || grasp->pinch < SQUEEZE_PINCH || grasp_sunk_fingers(grasp));
    uint32_t opened =
        intent_opened_fingers(&grasp->intent, RELEASE_OPENING + uncertainty * UNCERTAIN_RELEASE);
    grasp->gripping = squeezed ? keepers_of_squeeze(grasp, leaders, uncertainty)
                               : keepers(grasp, opened, LEAVING_OPENING, uncertainty);
    if (__builtin_popcount(intent_opened_fingers(&grasp->intent, FLUNG_OPENING)) >= 3)
        grasp->gripping &= leaders;
    return grasp->gripping;
}

uint32_t grasp_still_fingers(const grasp *grasp) {
    uint32_t still = grasp->gripping | 1U << FINGER_THUMB;
    if (grasp_is_placed(grasp))
        return grasp->snap.snapped || smoothing_fingers_are_still(&grasp->smoothing)
                   ? ALL_FINGERS | still
                   : 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        still |= (uint32_t)(grasp->intent.fingers[finger].closing != 0) << finger;
    return still;
}
