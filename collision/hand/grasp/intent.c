#include "collision/hand/grasp/intent.h"

// Of a finger's openness.
#define QUICK_SECONDS 0.015F  // Time constants: to let go in time...
#define STEADY_SECONDS 0.1F   // ...and to tell slow motion from noise.
#define NOISE_BOUND 0.009F    // A finger at rest stirs by less than this.
#define PROGRESS 0.003F       // Further closing that counts as still under way...
#define CLOSING_SECONDS 0.4F  // ...for this long.
#define MEMORY_SECONDS 1.0F   // Time constant with which what is over is forgotten.
#define MEMORY_DISTANCE 0.05F // The same in the hand's travel.
#define HELD_OPEN 0.01F       // A tracked finger this much tighter than its proxy is closing.
#define LONG_TRAVEL 0.022F

// Closing that is meant. The fingers of a hand that is on its way somewhere stir more than those of
// one that has arrived, which is one that has slowed to well under its peak speed.
#define LEAST_TRAVEL 0.004F
#define TRAVEL_PER_NOISE 9.0F
#define PASSING_TRAVEL 0.035F
#define PASSING_SPEED 0.15F
#define ARRIVED_SHARE 0.5F
#define PASSING_SHARE 0.8F

#define WAKE_SECONDS 0.1F
#define LONGEST_WAKE 0.35F // More is a jump in tracking.

// A lift is a small rise soon after a pause. A hand that has risen further has left.
#define PAUSE_SPEED 0.12F
#define LIFT_SECONDS 0.25F
#define LEAST_RISE 0.004F
#define MOST_RISE 0.04F
#define LOWEST_SECONDS 0.4F
#define PARTING_SECONDS 0.6F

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

// Of the fingers, which the wrist alone can lift.
static float height_of(const hand_form *form) {
    vec3 sum = {0, 0, 0};
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        int tip = skeleton_tip(finger);
        sum = vec_add(sum, vec_add(form->shape[tip - 1], form->shape[tip - 2]));
    }
    return pose_apply(form->palm, vec_scale(sum, 0.5F / HAND_FINGERS)).y;
}

void intent_reset(intent *intent, const hand_form *tracked) {
    float height = height_of(tracked);
    *intent = (struct intent){.wake = middle_of(tracked),
                              .height = height,
                              .lowest = height,
                              .since_pause = LIFT_SECONDS};
    float openness[HAND_FINGERS];
    measure_openness(tracked, openness);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        float now = openness[finger];
        intent->fingers[finger] = (finger_motion){now, now, now, now, now, false, 0};
    }
}

static void stop_closing(finger_motion *motion, float level) {
    motion->widest = motion->tightest = level;
    motion->closing = false;
    motion->fresh = 0;
}

static void track_closing(finger_motion *motion, float speed, float dt) {
    motion->fresh = max_f(motion->fresh - dt, 0);
    // A fist that was made on the way is no closing by the time that it arrives.
    motion->widest =
        ease_f(motion->widest, min_f(motion->tightest, motion->quick), MEMORY_DISTANCE, speed * dt);
    // The steady figure lags, so a clear lead of the quick one counts as well.
    float level = clamp_f(motion->steady, motion->quick - NOISE_BOUND, motion->quick + NOISE_BOUND);
    if (level > motion->tightest + (motion->closing ? NOISE_BOUND : 0)) {
        stop_closing(motion, level);
    } else if (level < motion->tightest - PROGRESS) {
        motion->tightest = level;
        motion->closing = true;
        motion->fresh = CLOSING_SECONDS;
    } else if (motion->fresh == 0) {
        motion->widest = ease_f(motion->widest, motion->tightest, MEMORY_SECONDS, dt);
    }
}

// Returns whether all the gripping fingers are opening.
static bool track_fingers(intent *intent, const hand_form *tracked, uint32_t gripping, float dt) {
    float openness[HAND_FINGERS];
    measure_openness(tracked, openness);
    bool loose = true;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        finger_motion *motion = &intent->fingers[finger];
        bool grips = gripping >> finger & 1;
        motion->quick = ease_f(motion->quick, openness[finger], QUICK_SECONDS, dt);
        motion->steady = ease_f(motion->steady, openness[finger], STEADY_SECONDS, dt);
        motion->settled =
            min_f(motion->steady, ease_f(motion->settled, motion->steady,
                                         grips ? MEMORY_SECONDS : STEADY_SECONDS, dt));
        track_closing(motion, intent->speed, dt);
        loose &= !grips || openness[finger] > motion->steady + PROGRESS;
    }
    return loose;
}

// Returns whether the squeeze is easing.
static bool track_squeeze(intent *intent, const hand_input *input, float dt) {
    float before = intent->squeeze;
    intent->squeeze = max_f(input->squeeze, input->trigger);
    bool squeezed = intent->squeezed ? intent->squeeze >= CONTROLLER_RELEASE
                                     : intent->squeeze > CONTROLLER_GRASP;
    intent->squeeze_fresh =
        squeezed && !intent->squeezed ? CLOSING_SECONDS : max_f(intent->squeeze_fresh - dt, 0);
    intent->squeezed = squeezed;
    return intent->squeeze < before;
}

static void track_arm(intent *intent, const hand_form *tracked, float dt) {
    vec3 middle = middle_of(tracked);
    bool jumped = vec_length2(vec_sub(intent->wake, middle)) > LONGEST_WAKE * LONGEST_WAKE;
    intent->wake = vec_lerp(intent->wake, middle, jumped ? 1 : dt / (dt + WAKE_SECONDS));
    intent->speed = max_f(vec_distance(intent->wake, middle) - TOUCH_ON, 0) / WAKE_SECONDS;
    intent->peak = max_f(ease_f(intent->peak, 0, MEMORY_SECONDS, dt), intent->speed);
    intent->since_pause =
        intent->speed < PAUSE_SPEED ? 0 : min_f(intent->since_pause + dt, LIFT_SECONDS);
    intent->parting = max_f(intent->parting - dt, 0);
    intent->height = ease_f(intent->height, height_of(tracked), QUICK_SECONDS, dt);
    float memory = intent->since_pause < LIFT_SECONDS ? LOWEST_SECONDS : 0;
    intent->lowest = min_f(intent->height, ease_f(intent->lowest, intent->height, memory, dt));
}

void intent_track(intent *intent, const hand_form *tracked, const hand_input *input,
                  uint32_t gripping, float dt) {
    track_arm(intent, tracked, dt);
    bool loose = track_fingers(intent, tracked, gripping, dt);
    if (input->source == HAND_CONTROLLER)
        loose = track_squeeze(intent, input, dt);
    intent->loosening = loose ? intent->loosening + dt : 0;
}

void intent_note_release(intent *intent) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        stop_closing(&intent->fingers[finger], intent->fingers[finger].quick);
    intent->parting = PARTING_SECONDS;
}

uint32_t intent_opened_fingers(const intent *intent, float opening) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        fingers |= (uint32_t)(intent_opening(intent, finger) > opening) << finger;
    return fingers;
}

uint32_t intent_steady_fingers(const intent *intent) {
    return ALL_FINGERS & ~intent_opened_fingers(intent, NOISE_BOUND);
}

static float travel_that_is_meant(const intent *intent, float noise) {
    float of_peak = intent->speed / max_f(intent->peak, 1e-6F);
    float passing = min_f(intent->speed / PASSING_SPEED, 1) *
                    clamp_f((of_peak - ARRIVED_SHARE) / (PASSING_SHARE - ARRIVED_SHARE), 0, 1);
    return LEAST_TRAVEL + TRAVEL_PER_NOISE * noise + PASSING_TRAVEL * passing;
}

uint32_t intent_closing_fingers(const intent *intent, float noise) {
    float enough = travel_that_is_meant(intent, noise);
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &intent->fingers[finger];
        fingers |= (uint32_t)(motion->fresh > 0 && motion->widest - motion->quick > enough)
                   << finger;
    }
    return fingers;
}

uint32_t intent_squeezing_fingers(const intent *intent, const hand_form *resolved) {
    float openness[HAND_FINGERS];
    measure_openness(resolved, openness);
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &intent->fingers[finger];
        fingers |= (uint32_t)(motion->closing && motion->widest - motion->quick > LONG_TRAVEL &&
                              openness[finger] - motion->steady > HELD_OPEN)
                   << finger;
    }
    return fingers;
}

uint32_t intent_wrapping_fingers(const intent *intent) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &intent->fingers[finger];
        fingers |= (uint32_t)(motion->fresh == CLOSING_SECONDS &&
                              motion->widest - motion->quick > LONG_TRAVEL)
                   << finger;
    }
    return fingers;
}

bool intent_is_lifting(const intent *intent, float noise) {
    float rise = intent->height - intent->lowest - noise;
    return intent->parting == 0 && intent->since_pause < LIFT_SECONDS && rise > LEAST_RISE &&
           rise < MOST_RISE;
}
