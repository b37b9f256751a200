#include "collision/grasp.h"

#include "collision/tolerance.h"

static float openness_of(const hand_form *form, int finger) {
    vec3 tip = form->shape[skeleton_tip(finger)];
    return vec_distance(tip, form->shape[skeleton_tip(FINGER_THUMB)]) +
           vec_distance(tip, form->shape[0]);
}

void grasp_reset(grasp *hold, const hand_form *tracked, const hand_input *input) {
    *hold = (grasp){.controller = input->source == HAND_CONTROLLER};
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        hold->fingers[finger].openness = hold->fingers[finger].extreme =
            openness_of(tracked, finger);
}

static void track_finger(finger_motion *motion, float openness, float dt) {
    motion->openness += (openness - motion->openness) * dt / (dt + GRASP_SMOOTHING);
    motion->fresh = max_f(motion->fresh - dt, 0);
    float opened = motion->openness - motion->extreme;
    if (opened < -(motion->closing ? GRASP_PROGRESS : GRASP_REVERSAL)) {
        *motion = (finger_motion){motion->openness, motion->openness, true, GRASP_CLOSING_SECONDS};
    } else if (opened > (motion->closing ? GRASP_REVERSAL : 0)) {
        *motion = (finger_motion){motion->openness, motion->openness, false, 0};
    }
}

void grasp_track(grasp *hold, const hand_form *tracked, const hand_input *input, float dt) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        track_finger(&hold->fingers[finger], openness_of(tracked, finger), dt);
        hold->tightest[finger] = min_f(hold->tightest[finger], hold->fingers[finger].openness);
    }
    if (!hold->controller)
        return;
    float squeeze = max_f(input->squeeze, input->trigger);
    bool squeezed = hold->squeezed ? squeeze >= CONTROLLER_RELEASE : squeeze > CONTROLLER_GRASP;
    hold->squeeze_fresh =
        squeezed && !hold->squeezed ? GRASP_CLOSING_SECONDS : max_f(hold->squeeze_fresh - dt, 0);
    hold->squeezed = squeezed;
}

// The fingers that are closing now, or that closed and are being held open by something.
static uint32_t closing_fingers(const grasp *hold, const proxy *hand) {
    uint32_t fingers = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const finger_motion *motion = &hold->fingers[finger];
        if (motion->closing &&
            (motion->fresh > 0 ||
             openness_of(&hand->form, finger) - motion->openness > GRASP_SQUEEZE))
            fingers |= 1U << finger;
    }
    return fingers;
}

// Two contacts that press toward each other with the object between them. A fist inside a mug has
// opposite normals too, but they face one another.
static bool opposed(const surface_hit *a, const surface_hit *b) {
    return vec_dot(a->normal, b->normal) < GRASP_OPPOSITION &&
           vec_dot(vec_sub(a->normal, b->normal), vec_sub(a->point, b->point)) > -FINE_SKIN;
}

// The links among `links` that bear on the object, and where.
static uint32_t find_bearings(const proxy *hand, surroundings all, uint32_t object, uint32_t links,
                              contact bearings[HAND_JOINTS]) {
    uint32_t found = 0;
    for (; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        capsule probe = form_link(&hand->form, link);
        probe.radius += hand->blocked >> (link / 5) & 1 ? GRASP_BLOCKED_CONTACT : GRASP_CONTACT;
        found |= (uint32_t)object_nearest(all, object, probe, &bearings[link]) << link;
    }
    return found;
}

// The closing fingers that have the object between them and the thumb or the palm.
static uint32_t gripping_fingers(const proxy *hand, surroundings all, uint32_t object,
                                 uint32_t closing) {
    uint32_t pressing = 0;
    uint32_t opposing = (1U << HAND_JOINTS) - 1;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        pressing |= closing >> finger & 1 ? finger_links(finger) : 0;
        opposing &= ~finger_links(finger);
    }
    contact bearings[HAND_JOINTS];
    pressing = find_bearings(hand, all, object, pressing, bearings);
    opposing = pressing ? find_bearings(hand, all, object, opposing, bearings) : 0;
    uint32_t fingers = 0;
    for (; pressing; pressing &= pressing - 1) {
        int link = __builtin_ctz(pressing);
        for (uint32_t left = opposing; left; left &= left - 1)
            if (opposed(&bearings[link].hit, &bearings[__builtin_ctz(left)].hit))
                fingers |= 1U << link / 5;
    }
    return fingers;
}

static uint32_t find_with_fingers(grasp *hold, const proxy *hand, const vicinity *near,
                                  uint32_t closing) {
    uint32_t best = 0;
    hold->gripping = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        uint32_t object = near->ids[i];
        uint32_t fingers = gripping_fingers(hand, near->all, object, closing);
        if (__builtin_popcount(fingers) > __builtin_popcount(hold->gripping)) {
            best = object;
            hold->gripping = fingers;
        }
    }
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        hold->first[finger] = hold->tightest[finger] = hold->fingers[finger].openness;
    return best;
}

// Whether no wall or door lies between. Stops short of `point`, which may be on the table under its
// object.
static bool in_sight(const vicinity *near, vec3 from, vec3 point) {
    vec3 line = vec_sub(point, from);
    capsule ray = {from, vec_add(from, vec_limit(line, max_f(vec_length(line) - FINE_SKIN, 0))), 0};
    for (uint32_t i = 0; i < near->count; i++) {
        contact found;
        if (object_at(near->all, near->ids[i])->joint &&
            object_nearest(near->all, near->ids[i], ray, &found))
            return false;
    }
    return !surface_overlaps(&near->statics, ray);
}

// The nearest object to the hollow of the hand that is not behind a wall.
static uint32_t find_with_controller(const proxy *hand, const vicinity *near, vec3 hollow) {
    vec3 knuckle = pose_apply(hand->form.palm, hand->form.shape[skeleton_root(2) + 1]);
    capsule reach = {hollow, hollow, CONTROLLER_REACH};
    uint32_t best = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        contact found;
        if (!object_nearest(near->all, near->ids[i], reach, &found))
            continue;
        if (in_sight(near, knuckle, found.hit.point)) {
            best = near->ids[i];
            reach.radius = found.hit.distance;
        }
    }
    return best;
}

uint32_t grasp_find(grasp *hold, const proxy *hand, surroundings all, hand_side side,
                    grid_cache *cache) {
    uint32_t closing = hold->controller ? 0 : closing_fingers(hold, hand);
    if (!closing && !(hold->squeezed && hold->squeeze_fresh > 0))
        return 0;
    // The palm's frame is that of a right hand; a left hand's is rolled half a turn.
    vec3 hollow = skeleton_hollow(HAND_RIGHT);
    hollow.y *= side == HAND_LEFT ? -1.0F : 1.0F;
    hollow = pose_apply(hand->form.palm, hollow);
    vicinity near;
    vicinity_gather(&near, all, hollow, HAND_SPAN, cache);
    if (closing)
        return find_with_fingers(hold, hand, &near, closing);
    uint32_t object = find_with_controller(hand, &near, hollow);
    if (object)
        hold->squeeze_fresh = 0;
    return object;
}

bool grasp_opened(const grasp *hold) {
    if (hold->controller)
        return !hold->squeezed;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        float sunk = hold->first[finger] - hold->tightest[finger];
        float enough = min_f(GRASP_RELEASE_LEAST + sunk / 2, GRASP_RELEASE_MOST);
        if ((hold->gripping >> finger & 1) &&
            hold->fingers[finger].openness < hold->tightest[finger] + enough)
            return false;
    }
    return true;
}

uint32_t grasp_still_fingers(const grasp *hold) {
    uint32_t fingers = hold->gripping | 1U << FINGER_THUMB;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        fingers |= (uint32_t)hold->fingers[finger].closing << finger;
    return fingers;
}
