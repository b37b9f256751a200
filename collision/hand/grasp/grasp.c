#include "collision/hand/grasp/grasp.h"

// The keep-contact rule: contacts stand until the hand has moved this far over the object, and
// are tested at most about 30 times a second.
#define RETEST_DISTANCE 0.003F
#define RETEST_SECONDS 0.03F

// Of a finger's openness, against where it would just touch the object.
#define PRESSING_DEPTH 0.025F // From here in, it presses on the object wherever its contacts are.
#define SUNK_DEPTH 0.06F
#define CLEAR_OF_IT 0.036F
#define OPENNESS_PER_PLAY 1.5F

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
#define SHUT_PINCH 0.018F   // There is no room for anything between such tips.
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
#define SUNK_DOUBT 0.5F // With more, even a finger that had sunk is measured again.

// What full doubt adds to GRASP_RANGE, RELEASE_OPENING, LEAVING_OPENING and CLEAR_OF_IT.
#define DOUBT_RANGE 0.008F
#define DOUBT_RELEASE 0.01F
#define DOUBT_LEAVING 0.03F
#define DOUBT_CLEAR 0.04F

void grasp_reset(grasp *hold, const hand_form *tracked, bool controller) {
    *hold = (grasp){.controller = controller, .smoothed.correction = POSE_IDENTITY};
    intent_reset(&hold->meant, tracked);
}

static void track_grip(grasp *hold, const hand_form *tracked, float dt) {
    float noise = smoothing_noise(&hold->smoothed);
    float opening = 0;
    float closing = 0;
    float pinch = HAND_SPAN;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->meant.fingers[finger];
        finger_grip *grip = &hold->fingers[finger];
        grip->travel = max_f(grip->travel, intent_travel(&hold->meant, finger));
        grip->slow = ease_f(grip->slow, motion->steady, SHIFT_SECONDS, dt);
        float moved =
            motion->steady + SHIFT_QUICK_SHARE * (motion->quick - motion->steady) - grip->slow;
        opening += max_f(moved - noise, 0);
        closing += max_f(-moved - noise, 0);
        pinch = min_f(
            pinch, vec_distance(tracked->shape[THUMB_TIP], tracked->shape[skeleton_tip(finger)]));
    }
    hold->tightening = hold->tightening && grasp_opening(hold) < -TIGHTENING &&
                       hold->meant.speed < TIGHTENING_SPEED;
    hold->pinch =
        hold->pinch == 0
            ? pinch
            : ease_f(hold->pinch, pinch,
                     pinch < hold->pinch ? PINCH_CLOSING_SECONDS : PINCH_OPENING_SECONDS, dt);
    hold->shifting = min_f(ease_f(hold->shifting, 0, SHIFT_FADE_SECONDS, dt) +
                               min_f(opening, closing) * dt / SHIFT_SCALE,
                           MOST_SHIFTING);
}

void grasp_track(grasp *hold, const hand_form *tracked, const hand_input *input, float dt) {
    intent_track(&hold->meant, tracked, input, hold->gripping, dt);
    if (hold->gripping)
        track_grip(hold, tracked, dt);
    if (!hold->controller)
        smoothing_listen(&hold->smoothed, tracked, dt);
}

static void note_touching(grasp *hold, const opposition *found, uint32_t fingers) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (fingers >> finger & 1)
            hold->fingers[finger].touching =
                hold->meant.fingers[finger].quick - OPENNESS_PER_PLAY * found->play[finger];
}

void grasp_start(grasp *hold, const opposition *found) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        finger_motion *motion = &hold->meant.fingers[finger];
        motion->settled = max_f(motion->settled, motion->quick); // It may have opened just before.
        motion->steady = max_f(motion->steady, motion->quick);
        hold->fingers[finger] =
            (finger_grip){intent_travel(&hold->meant, finger), motion->steady, motion->quick};
    }
    note_touching(hold, found, found->fingers);
    hold->gripping = hold->opposing = found->fingers;
    hold->near = hold->tightening = true;
    hold->untested = RETEST_DISTANCE;
    hold->wait = hold->pinch = hold->shifting = 0;
    hold->fitted = (rigid_fit){.leash = 0};
}

void grasp_resume(grasp *hold, const hand_form *tracked, bool controller, uint32_t fingers) {
    grasp_reset(hold, tracked, controller);
    smoothing_start(&hold->smoothed, tracked);
    hold->meant.squeezed = controller;
    opposition found = {.fingers = controller ? 0 : fingers & ALL_FINGERS};
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        found.play[finger] = -SUNK_DEPTH;
    grasp_start(hold, &found);
}

void grasp_end(grasp *hold, bool opened) {
    if (opened)
        intent_note_release(&hold->meant);
    hold->gripping = hold->opposing = hold->unmoved = hold->press.links = hold->seat.seated = 0;
    hold->shifting = 0;
    hold->seat.tries = 0;
    hold->smoothed.correction = POSE_IDENTITY;
}

void grasp_plan_seat(grasp *hold, pose palm, const vec3 shape[HAND_JOINTS]) {
    hold->seat.tries = SEAT_TRIES;
    hold->seat.palm = palm;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        hold->seat.shape[joint] = shape[joint];
}

float grasp_doubt(const grasp *hold) {
    return clamp_f(hold->shifting - LEAST_SHIFTING, 0, 1);
}

static uint32_t fingers_deeper_than(const grasp *hold, float depth) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->meant.fingers[finger];
        float inside = hold->fingers[finger].touching - min_f(motion->settled, motion->quick);
        fingers |= (uint32_t)(inside > depth) << finger;
    }
    return fingers;
}

uint32_t grasp_sunk_fingers(const grasp *hold) {
    return hold->gripping ? hold->gripping & fingers_deeper_than(hold, SUNK_DEPTH) : 0;
}

bool grasp_is_placed(const grasp *hold) {
    return hold->press.links ||
           (hold->opposing && hold->pinch > SHUT_PINCH && grasp_is_light(hold));
}

// Finds the contacts of the smoothed hand, whose palm is at `palm` in the object's frame.
static void test_contacts(grasp *hold, const hand_form *tracked, collision_world all,
                          object_slot slot, pose palm, uint32_t sunk) {
    mesh_bvh mesh = object_surface(all, slot);
    float doubt = grasp_doubt(hold);
    float range = GRASP_RANGE + doubt * DOUBT_RANGE;
    hand_contacts hand;
    contacts_start(&hand, palm, hold->smoothed.shape, tracked->radii);
    contacts_find(&hand, &mesh, JAW_LINKS | FINGER_LINKS, range);
    hold->near = hand.near != 0;

    opposition found = {.fingers = 0};
    quat from_tracking = quat_mul(palm.rotation, quat_inverse(tracked->palm.rotation));
    opposition_of_contacts(&found, &hand, JAW_LINKS | FINGER_LINKS, range);
    opposition_of_hooks(&found, &hand, quat_rotate(from_tracking, (vec3){0, 1, 0}), range);
    if (!found.fingers || sunk)
        opposition_of_tips(&found, &hand, &mesh, ALL_FINGERS & ~found.fingers, range,
                           2 * object_at(all, slot)->radius);
    hold->opposing = found.fingers;
    note_touching(hold, &found, found.fingers & ~(doubt > SUNK_DOUBT ? 0 : sunk));

    if (sunk)
        hand.near = 0;
    else if (grasp_is_placed(hold))
        grasp_plan_seat(hold, palm, hold->smoothed.shape);
    fit_anchor_contacts(&hold->fitted, &hand, smoothing_noise(&hold->smoothed));
}

static bool is_squeezing(const grasp *hold) {
    return hold->tightening ||
           (hold->shifting < LEAST_SHIFTING && abs_f(grasp_opening(hold)) > BRISK_OPENING);
}

pose grasp_follow(grasp *hold, const hand_form *tracked, collision_world all, object_slot slot,
                  pose in_palm, float dt) {
    hold->wait = max_f(hold->wait - dt, 0);
    bool due = hold->untested >= RETEST_DISTANCE && hold->wait == 0;
    if (!due && smoothing_fingers_are_still(&hold->smoothed) &&
        (!hold->unmoved || smoothing_palm_is_still(&hold->smoothed)))
        return POSE_IDENTITY;
    pose palm = pose_relative(in_palm, POSE_IDENTITY);
    uint32_t sunk = grasp_sunk_fingers(hold);
    pose motion = POSE_IDENTITY;
    if (!sunk) {
        hand_contacts hand;
        contacts_start(&hand, palm, hold->smoothed.shape, tracked->radii);
        fit_conditions given = {.shape = object_shape_of(all, slot),
                                .supported = hold->unmoved,
                                .squeezed = is_squeezing(hold),
                                .doubt = grasp_doubt(hold),
                                .noise = smoothing_noise(&hold->smoothed)};
        motion = fit_follow(&hold->fitted, hand.joints, &given, dt);
    }
    if (due) {
        hold->untested = 0;
        hold->wait = RETEST_SECONDS;
        test_contacts(hold, tracked, all, slot, pose_relative(motion, palm), sunk);
    }
    return motion;
}

// Halfway between the mean and the least.
float grasp_opening(const grasp *hold) {
    float sum = 0;
    float count = 0;
    float least = HAND_SPAN;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        if (!(hold->gripping >> finger & 1))
            continue;
        sum += intent_opening(&hold->meant, finger);
        least = min_f(least, intent_opening(&hold->meant, finger));
        count++;
    }
    return count > 0 ? (sum / count + least) / 2 : 0;
}

// The fingers that made the grasp, and the most that any closed.
static uint32_t find_leaders(const grasp *hold, float *travel) {
    *travel = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        *travel = max_f(*travel, hold->fingers[finger].travel);
    uint32_t leaders = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        leaders |= (uint32_t)(hold->fingers[finger].travel > LEADING_SHARE * *travel) << finger;
    return leaders;
}

// With no contact to go by, fingers keep the object until they open or are well clear of it.
static uint32_t keepers_without_contact(const grasp *hold, uint32_t opened, float doubt) {
    uint32_t keeping = (doubt > GRASP_SOME_DOUBT ? ALL_FINGERS : hold->gripping) & ~opened;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (hold->meant.fingers[finger].quick >
            hold->fingers[finger].touching + CLEAR_OF_IT + doubt * DOUBT_CLEAR)
            keeping &= ~(1U << finger);
    return keeping;
}

// The fingers that have not opened while they press on the object or oppose across it.
static uint32_t keepers(const grasp *hold, uint32_t opened, float leaving, float doubt) {
    uint32_t keeping =
        (hold->gripping & fingers_deeper_than(hold, PRESSING_DEPTH) & ~opened) |
        (hold->opposing & ~intent_opened_fingers(&hold->meant, leaving + doubt * DOUBT_LEAVING));
    return keeping ? keeping : keepers_without_contact(hold, opened, doubt);
}

// A hand that opens from a squeeze passes back through the surface, which is no new grip. So the
// fingers that made the squeeze decide.
static uint32_t keepers_of_squeeze(const grasp *hold, uint32_t leaders, float doubt) {
    float farthest = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        farthest = max_f(farthest, intent_opening(&hold->meant, finger));
    float least = grasp_sunk_fingers(hold) ? SUNK_STARTED_OPENING : STARTED_OPENING;
    float enough = clamp_f(FAR_AHEAD - farthest, least, RELEASE_OPENING);
    uint32_t opened = intent_opened_fingers(&hold->meant, enough + doubt * DOUBT_RELEASE);
    uint32_t deciding = hold->gripping & leaders ? hold->gripping & leaders : leaders;
    if (!(deciding & ~opened))
        return 0;
    return keepers(hold, opened, SLIPPING_OPENING, doubt) | (hold->gripping & leaders & ~opened);
}

bool grasp_keeps(grasp *hold, bool helped) {
    if (hold->controller)
        return hold->meant.squeezed;
    float doubt = helped ? 0 : grasp_doubt(hold);
    float travel;
    uint32_t leaders = find_leaders(hold, &travel);
    // Fingers that closed along with a sunk one share its grip, unless that is a pinch.
    if (hold->pinch > SQUEEZE_PINCH && grasp_sunk_fingers(hold))
        hold->gripping |=
            leaders & fingers_deeper_than(hold, SUNK_DEPTH) & intent_steady_fingers(&hold->meant);
    bool squeezed =
        travel > SQUEEZE_TRAVEL && doubt < GRASP_SOME_DOUBT &&
        (travel > FIST_TRAVEL || hold->pinch < SQUEEZE_PINCH || grasp_sunk_fingers(hold));
    uint32_t opened = intent_opened_fingers(&hold->meant, RELEASE_OPENING + doubt * DOUBT_RELEASE);
    hold->gripping = squeezed ? keepers_of_squeeze(hold, leaders, doubt)
                              : keepers(hold, opened, LEAVING_OPENING, doubt);
    if (__builtin_popcount(intent_opened_fingers(&hold->meant, FLUNG_OPENING)) >= 3)
        hold->gripping &= leaders;
    return hold->gripping;
}

uint32_t grasp_still_fingers(const grasp *hold) {
    uint32_t still = hold->gripping | 1U << FINGER_THUMB;
    if (grasp_is_placed(hold))
        return hold->seat.seated || smoothing_fingers_are_still(&hold->smoothed)
                   ? ALL_FINGERS | still
                   : 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        still |= (uint32_t)(hold->meant.fingers[finger].closing != 0) << finger;
    return still;
}
