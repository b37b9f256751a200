#include "collision/grasp.h"

#include "collision/tolerance.h"

// Means of several joints, since each has noise of its own.
static vec3 pad_of(const hand_form *form, int finger) {
    int tip = skeleton_tip(finger);
    return vec_lerp(form->shape[tip], form->shape[tip - 1], 0.35F);
}

static void measure_openness(const hand_form *form, float openness[HAND_FINGERS]) {
    vec3 wrist = form->shape[0];
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        wrist = vec_add(wrist, form->shape[skeleton_root(finger)]);
    wrist = vec_scale(wrist, 1.0F / HAND_FINGERS);
    vec3 thumb = pad_of(form, FINGER_THUMB);
    float thumb_out = vec_distance(thumb, wrist);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        vec3 pad = pad_of(form, finger);
        float out = vec_distance(pad, wrist);
        // A finger that has curled in past the thumb gets farther from it again.
        float past = max_f(thumb_out - out, 0);
        openness[finger] = vec_distance(pad, thumb) + out - past;
    }
}

static vec3 middle_of(const hand_form *form) {
    return pose_apply(form->palm, form_palm_middle(form));
}

static finger_motion finger_at_rest(float openness) {
    return (finger_motion){openness, openness, openness, openness, false, 0};
}

void grasp_reset(grasp *hold, const hand_form *tracked, const hand_input *input) {
    *hold = (grasp){.controller = input->source == HAND_CONTROLLER, .wake = middle_of(tracked)};
    float openness[HAND_FINGERS];
    measure_openness(tracked, openness);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        hold->fingers[finger] = finger_at_rest(openness[finger]);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        hold->open_shape[joint] = tracked->shape[joint];
}

static float share_of(float dt, float time_constant) {
    return dt / (dt + time_constant);
}

static void track_finger(finger_motion *motion, float openness, float dt) {
    motion->quick += (openness - motion->quick) * share_of(dt, GRASP_QUICK_SECONDS);
    motion->steady += (openness - motion->steady) * share_of(dt, GRASP_STEADY_SECONDS);
    motion->fresh = max_f(motion->fresh - dt, 0);
    // The steady figure lags, so a clear lead of the quick one counts as well.
    float level = clamp_f(motion->steady, motion->quick - GRASP_NOISE, motion->quick + GRASP_NOISE);
    if (level > motion->tightest + (motion->closing ? GRASP_REVERSAL : 0)) {
        motion->widest = motion->tightest = level;
        motion->closing = false;
        motion->fresh = 0;
    } else if (level < motion->tightest - GRASP_PROGRESS) {
        motion->tightest = level;
        motion->closing = true;
        motion->fresh = GRASP_CLOSING_SECONDS;
    } else if (motion->fresh == 0) {
        motion->widest += (motion->tightest - motion->widest) * share_of(dt, GRASP_MEMORY_SECONDS);
    }
}

static void track_squeeze(grasp *hold, const hand_input *input, float dt) {
    float squeeze = max_f(input->squeeze, input->trigger);
    bool squeezed = hold->squeezed ? squeeze >= CONTROLLER_RELEASE : squeeze > CONTROLLER_GRASP;
    hold->squeeze_fresh =
        squeezed && !hold->squeezed ? GRASP_CLOSING_SECONDS : max_f(hold->squeeze_fresh - dt, 0);
    hold->loosening = squeeze < hold->squeeze ? hold->loosening + dt : 0;
    hold->squeezed = squeezed;
    hold->squeeze = squeeze;
}

static uint32_t fingers_closing_by(const grasp *hold, float travel) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->fingers[finger];
        fingers |= (uint32_t)(motion->fresh > 0 && motion->widest - motion->quick > travel)
                   << finger;
    }
    return fingers;
}

uint32_t grasp_stirring_fingers(const grasp *hold) {
    return fingers_closing_by(hold, GRASP_NOISE);
}

static void note_open_shape(grasp *hold, const hand_form *tracked) {
    uint32_t stirring = grasp_stirring_fingers(hold);
    stirring |= (uint32_t)(stirring != 0) << FINGER_THUMB;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        if (!(stirring >> joint / 5 & 1))
            hold->open_shape[joint] = tracked->shape[joint];
}

void grasp_track(grasp *hold, const hand_form *tracked, const hand_input *input, float dt) {
    vec3 middle = middle_of(tracked);
    hold->wake = vec_lerp(hold->wake, middle, share_of(dt, GRASP_STEADY_SECONDS));
    hold->speed = max_f(vec_distance(hold->wake, middle) - TOUCH_ON, 0) / GRASP_STEADY_SECONDS;
    float openness[HAND_FINGERS];
    measure_openness(tracked, openness);
    bool loose = true;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        finger_motion *motion = &hold->fingers[finger];
        track_finger(motion, openness[finger], dt);
        if (!motion->closing)
            hold->bites[finger][JAW_THUMB] = hold->bites[finger][JAW_PALM] = (bite){0};
        hold->tightest[finger] = min_f(hold->tightest[finger], motion->steady);
        loose &=
            !(hold->gripping >> finger & 1) || openness[finger] > motion->steady + GRASP_PROGRESS;
    }
    if (hold->seat.tries == 0)
        note_open_shape(hold, tracked);
    if (hold->controller)
        track_squeeze(hold, input, dt);
    else
        hold->loosening = loose ? hold->loosening + dt : 0;
}

uint32_t grasp_closing_fingers(const grasp *hold, const hand_form *resolved) {
    // The fingers of a hand that is on its way somewhere stir more than those of one at rest.
    float enough = GRASP_TRAVEL + GRASP_TRAVEL_MOVING * min_f(hold->speed / GRASP_MOVING_SPEED, 1);
    uint32_t fingers = 0;
    uint32_t stale = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->fingers[finger];
        if (motion->closing && motion->widest - motion->quick > enough)
            *(motion->fresh > 0 ? &fingers : &stale) |= 1U << finger;
    }
    if (!stale)
        return fingers;
    float openness[HAND_FINGERS];
    measure_openness(resolved, openness);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (openness[finger] - hold->fingers[finger].steady > GRASP_SQUEEZE)
            fingers |= stale & 1U << finger;
    return fingers;
}

void grasp_add_fingers(grasp *hold, uint32_t fingers) {
    for (int finger = FINGER_INDEX; fingers && finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->fingers[finger];
        if (hold->gripping >> finger & 1)
            continue;
        hold->first[finger] = motion->quick;
        hold->tightest[finger] = motion->steady;
        hold->travel[finger] = motion->widest - motion->quick;
    }
    hold->gripping |= fingers;
}

// How far a gripping finger has closed in all.
static float closed_by(const grasp *hold, int finger) {
    return hold->travel[finger] + hold->first[finger] - hold->tightest[finger];
}

// How far a finger has opened, as a share of what lets go. A grip that sank deep may relax further,
// but a finger that is opening fast is not relaxing.
static float opened_share(const grasp *hold, int finger) {
    const finger_motion *motion = &hold->fingers[finger];
    float opened = motion->quick - hold->tightest[finger];
    float sunk = hold->first[finger] - hold->tightest[finger];
    float enough = min_f(GRASP_RELEASE_LEAST + max_f(sunk, 0) / 4, GRASP_RELEASE_MOST);
    return min_f(opened / GRASP_RELEASE_LEAST, (opened + motion->quick - motion->steady) / enough);
}

// The fingers that must open. One that only went along with a pinch hardly will, even if it was the
// one that met the object.
static uint32_t deciding_fingers(const grasp *hold) {
    float most = closed_by(hold, FINGER_INDEX);
    for (uint32_t left = hold->gripping; left; left &= left - 1)
        most = max_f(most, closed_by(hold, __builtin_ctz(left)));
    uint32_t fingers = 0;
    for (uint32_t left = hold->gripping; left; left &= left - 1)
        if (closed_by(hold, __builtin_ctz(left)) >= GRASP_BYSTANDER * most)
            fingers |= left & -left;
    return fingers ? fingers : 1U << FINGER_INDEX;
}

bool grasp_opened(const grasp *hold) {
    if (hold->controller)
        return !hold->squeezed;
    uint32_t deciding = deciding_fingers(hold);
    float leading = 0;
    float lagging = 1;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        float share = opened_share(hold, finger);
        const finger_motion *motion = &hold->fingers[finger];
        if (motion->quick - motion->steady > GRASP_NOISE)
            leading = max_f(leading, share);
        if (deciding >> finger & 1)
            lagging = min_f(lagging, share);
    }
    // While one finger is well on its way, the slowest need only have started.
    return lagging >= clamp_f(2 - leading, GRASP_RELEASE_STARTED, 1);
}

void grasp_end(grasp *hold) {
    if (hold->gripping && grasp_opened(hold))
        for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
            hold->fingers[finger] = finger_at_rest(hold->fingers[finger].quick);
    hold->gripping = 0;
    hold->seat.tries = 0;
}

uint32_t grasp_still_fingers(const grasp *hold) {
    uint32_t still = hold->gripping;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        still |= (uint32_t)hold->fingers[finger].closing << finger;
    return still | 1U << FINGER_THUMB;
}

uint32_t grasp_wrapping_fingers(const grasp *hold) {
    uint32_t wrapping = fingers_closing_by(hold, GRASP_TRAVEL);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (hold->fingers[finger].fresh < GRASP_CLOSING_SECONDS) // It gained nothing in this step.
            wrapping &= ~(1U << finger);
    return wrapping | (uint32_t)(wrapping != 0) << FINGER_THUMB;
}
