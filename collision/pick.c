#include "collision/pick.h"

#include "collision/tolerance.h"

enum { THUMB_TIP = 4, MIDDLE_ROOT = 10, MIDDLE_KNUCKLE = 11, LAST_RANK = 3 };

// One object, and the hand that might take it.
typedef struct {
    const proxy *hand;
    const vicinity *near;
    uint32_t object;
} prospect;

// The lower, the more likely it is what the user meant.
static int rank_of(const object_state *object) {
    return 2 * object->locked + (object->joint != 0);
}

// Whether nothing else lies between. Stops short of `point`, which may be on the table under its
// object.
static bool in_sight(prospect at, vec3 from, vec3 point) {
    vec3 line = vec_sub(point, from);
    capsule ray = {from, vec_add(from, vec_limit(line, max_f(vec_length(line) - FINE_SKIN, 0))), 0};
    for (uint32_t i = 0; i < at.near->count; i++) {
        uint32_t other = at.near->ids[i];
        contact found;
        if (other != at.object && !proxy_ignores(at.hand, other) &&
            object_nearest(at.near->all, other, ray, &found))
            return false;
    }
    return !surface_overlaps(&at.near->statics, ray);
}

// Where a link comes within `gap` of the object, with nothing between.
static bool link_reaches(prospect at, int link, float gap, surface_hit *hit) {
    capsule probe = form_link(&at.hand->form, link);
    probe.radius += gap;
    contact found;
    if (!object_nearest(at.near->all, at.object, probe, &found))
        return false;
    *hit = found.hit;
    return in_sight(at, vec_mad(hit->point, hit->normal, hit->distance), hit->point);
}

// The links that a finger is opposed by: the thumb's and the palm's.
static uint32_t opposing_links(void) {
    uint32_t links = (1U << HAND_JOINTS) - 1;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        links &= ~finger_links(finger);
    return links;
}

// Two contacts that press toward each other with the object between them. A fist inside a mug has
// opposite normals too, but they face one another.
static bool opposed(const surface_hit *a, const surface_hit *b) {
    return vec_dot(a->normal, b->normal) < GRASP_OPPOSITION &&
           vec_dot(vec_sub(a->normal, b->normal), vec_sub(a->point, b->point)) > -FINE_SKIN;
}

static uint32_t opposed_among(uint32_t links, const surface_hit hits[HAND_JOINTS]) {
    uint32_t opposing = links & opposing_links();
    uint32_t fingers = 0;
    for (uint32_t pressing = links & ~opposing; pressing; pressing &= pressing - 1) {
        int link = __builtin_ctz(pressing);
        for (uint32_t left = opposing; left; left &= left - 1)
            if (opposed(&hits[link], &hits[__builtin_ctz(left)]))
                fingers |= 1U << link / 5;
    }
    return fingers;
}

uint32_t pick_opposed_fingers(const proxy *hand, uint32_t object) {
    surface_hit hits[HAND_JOINTS];
    uint32_t links = proxy_links_on(hand, object);
    for (uint32_t left = links; left; left &= left - 1) {
        const kept_contact *kept = &hand->contacts[__builtin_ctz(left)];
        hits[__builtin_ctz(left)] = (surface_hit){.point = kept->point, .normal = kept->normal};
    }
    return opposed_among(links, hits);
}

void pick_more_fingers(grasp *hold, const proxy *hand, uint32_t object) {
    uint32_t closing = hold->controller ? 0 : grasp_closing_fingers(hold, &hand->form);
    if (closing & ~hold->gripping)
        grasp_add_fingers(hold, closing & pick_opposed_fingers(hand, object));
}

// The links among `links` that bear on the object, and where.
static uint32_t find_bearings(prospect at, uint32_t links, surface_hit hits[HAND_JOINTS]) {
    uint32_t found = 0;
    for (; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        float gap = at.hand->blocked >> (link / 5) & 1 ? GRASP_BLOCKED_CONTACT : GRASP_CONTACT;
        found |= (uint32_t)link_reaches(at, link, gap, &hits[link]) << link;
    }
    return found;
}

// The closing fingers that press the object against the thumb or the palm.
static uint32_t pressing_fingers(prospect at, uint32_t closing) {
    uint32_t links = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        links |= closing >> finger & 1 ? finger_links(finger) : 0;
    surface_hit hits[HAND_JOINTS];
    links = find_bearings(at, links, hits);
    return links ? opposed_among(links | find_bearings(at, opposing_links(), hits), hits) : 0;
}

// From a jaw to a fingertip; its radius is their two together.
static capsule span_of(const hand_form *form, int finger, jaw against) {
    int tip = skeleton_tip(finger);
    vec3 from = against == JAW_THUMB
                    ? form->shape[THUMB_TIP]
                    : vec_lerp(form->shape[MIDDLE_ROOT], form->shape[MIDDLE_KNUCKLE], 0.5F);
    return (capsule){pose_apply(form->palm, from), pose_apply(form->palm, form->shape[tip]),
                     form->radii[tip] +
                         form->radii[against == JAW_THUMB ? THUMB_TIP : MIDDLE_KNUCKLE]};
}

// Whether there is no more of the object straight behind a point of it, on either side.
static bool is_sheet(const surface *mesh, const surface_hit *at, float size) {
    surface_hit hits[2];
    return !surface_line(mesh, vec_mad(at->point, at->normal, FINE_SKIN), at->normal, size, 0,
                         hits) &&
           !surface_line(mesh, vec_mad(at->point, at->normal, -FINE_SKIN), at->normal, 0, size,
                         hits);
}

// The width of the part of the object that lies within the span, `before` from its start, or -1. A
// span that meets one face only has an end sunk into the object, unless that is a sheet.
static float width_within(prospect at, capsule span, float *before) {
    const object_state *object = object_at(at.near->all, at.object);
    surface mesh = object_surface(at.near->all, at.object);
    span = capsule_in(object->pose, span);
    float length = vec_distance(span.a, span.b);
    vec3 way = vec_unit(vec_sub(span.b, span.a), (vec3){1, 0, 0});
    surface_hit from_a[2];
    surface_hit from_b[2];
    if (!(surface_line(&mesh, span.a, way, length, 0, from_a) & 1))
        return -1;
    surface_line(&mesh, span.b, way, 0, length, from_b);
    float width = length - from_a[0].distance - from_b[1].distance;
    *before = from_a[0].distance;
    return width > OBJECT_MESH_ERROR ? width : is_sheet(&mesh, from_a, 2 * object->radius) ? 0 : -1;
}

// Whether a finger has closed on what was between it and a jaw. A real object would have slid to
// the middle of the grip, and a real finger would have got under it, so neither need touch it.
static bool has_bitten(prospect at, bite *last, capsule span, int finger, float openness) {
    float before = 0;
    float width = width_within(at, span, &before);
    vec3 across = vec_sub(span.b, span.a);
    if (width >= 0) {
        if (last->object != at.object)
            *last = (bite){.object = at.object, .openness = openness};
        last->width = max_f(last->width, width);
        last->off = vec_scale(vec_unit(across, across), before + (width - vec_length(across)) / 2);
    }
    // A fist that is pushed into something has not closed on it.
    if (last->object != at.object || last->openness - openness < GRASP_BITE_TRAVEL ||
        vec_length(across) > last->width + span.radius + GRASP_CONTACT)
        return false;
    contact found;
    if (width < 0 && !proxy_links_on(at.hand, at.object) &&
        !object_nearest(at.near->all, at.object, span, &found))
        return false;
    surface_hit hit;
    return link_reaches(at, skeleton_tip(finger), GRASP_BITE_RANGE, &hit) ||
           link_reaches(at, THUMB_TIP, GRASP_BITE_RANGE, &hit);
}

// Tracked fingers sink through a door's panel, which is no way to take a door. On a jointed object
// they count only where the resolved hand could have put them.
static capsule biting_span(prospect at, const hand_form *target, int finger, jaw against) {
    capsule span = span_of(target, finger, against);
    if (!object_at(at.near->all, at.object)->joint)
        return span;
    vec3 knuckle = form_link(&at.hand->form, skeleton_root(finger) + 1).b;
    contact found;
    bool sunk =
        object_nearest(at.near->all, at.object, (capsule){knuckle, span.a, FINE_SKIN}, &found) ||
        object_nearest(at.near->all, at.object, (capsule){knuckle, span.b, FINE_SKIN}, &found);
    return sunk ? span_of(&at.hand->form, finger, against) : span;
}

// The fingers that have bitten. Every one that stirs is watched, since a small thing is between the
// tips only briefly.
static uint32_t biting_fingers(prospect at, grasp *hold, const hand_form *target) {
    if (vec_distance(target->palm.position, at.hand->form.palm.position) > GRASP_LAG)
        return 0;
    uint32_t fingers = 0;
    for (uint32_t left = grasp_stirring_fingers(hold); left; left &= left - 1) {
        int finger = __builtin_ctz(left);
        for (jaw against = 0; against < JAWS; against++)
            if (has_bitten(at, &hold->bites[finger][against],
                           biting_span(at, target, finger, against), finger,
                           hold->fingers[finger].quick))
                fingers |= 1U << finger;
    }
    return fingers;
}

static void plan_seat(grasp *hold, prospect at, const hand_form *form, vec3 shift) {
    pose palm = {vec_add(form->palm.position, shift), form->palm.rotation};
    hold->seat.tries = SEAT_TRIES;
    hold->seat.palm = pose_relative(object_at(at.near->all, at.object)->pose, palm);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        hold->seat.shape[joint] = form->shape[joint];
}

// The seat of a bare hand is where it is tracked, but with the object in the middle of a pinch.
static void seat_fingers(grasp *hold, prospect at, const hand_form *target) {
    const bite *pinch = &hold->bites[__builtin_ctz(hold->gripping)][JAW_THUMB];
    plan_seat(hold, at, target, pinch->object == at.object ? pinch->off : (vec3){0, 0, 0});
}

static uint32_t pick_with_fingers(grasp *hold, prospect at, const hand_form *target,
                                  uint32_t closing) {
    uint32_t best = 0;
    uint32_t gripping = 0;
    int most = 0;
    for (uint32_t i = 0; i < at.near->count; i++) {
        at.object = at.near->ids[i];
        uint32_t fingers =
            (biting_fingers(at, hold, target) & closing) | pressing_fingers(at, closing);
        int merit = HAND_FINGERS * (LAST_RANK - rank_of(object_at(at.near->all, at.object))) +
                    __builtin_popcount(fingers);
        if (fingers && merit > most) {
            best = at.object;
            gripping = fingers;
            most = merit;
        }
    }
    grasp_add_fingers(hold, gripping);
    at.object = best;
    if (best)
        seat_fingers(hold, at, target);
    return best;
}

// Of equal ranks, the nearest to the controller. That may be where the hand is not: open fingers
// hold it well above a table.
static uint32_t pick_with_controller(grasp *hold, prospect at, vec3 hollow, vec3 grip) {
    vec3 knuckle = form_link(&at.hand->form, MIDDLE_KNUCKLE).b;
    if (vec_distance(hollow, grip) > GRASP_LAG)
        grip = hollow;
    uint32_t best = 0;
    float least = 0;
    for (uint32_t i = 0; i < at.near->count; i++) {
        at.object = at.near->ids[i];
        contact found;
        if (!object_nearest(at.near->all, at.object, (capsule){grip, grip, CONTROLLER_REACH},
                            &found) &&
            !object_nearest(at.near->all, at.object, (capsule){hollow, hollow, CONTROLLER_REACH},
                            &found))
            continue;
        vec3 point = found.hit.point;
        float cost = vec_distance(point, grip) +
                     2 * GRASP_LAG * (float)rank_of(object_at(at.near->all, at.object));
        if ((!best || cost < least) && in_sight(at, knuckle, point)) {
            best = at.object;
            least = cost;
            hold->squeeze_fresh = 0;
            vec3 way = vec_sub(point, hollow);
            plan_seat(hold, at, &at.hand->form, vec_mad(way, vec_unit(way, way), SEAT_DEPTH));
        }
    }
    return best;
}

uint32_t pick_object(grasp *hold, const proxy *hand, const hand_form *target, surroundings all,
                     hand_side side, grid_cache *cache) {
    grasp_end(hold);
    uint32_t closing = hold->controller ? 0 : grasp_closing_fingers(hold, &hand->form);
    if (hold->controller ? !hold->squeezed || hold->squeeze_fresh == 0
                         : !closing && !grasp_stirring_fingers(hold))
        return 0;
    vec3 hollow = pose_apply(hand->form.palm, skeleton_palm_hollow(side));
    vicinity near;
    vicinity_gather(&near, all, hollow, GRASP_LAG + CONTROLLER_REACH, cache);
    prospect at = {hand, &near, 0};
    return hold->controller
               ? pick_with_controller(hold, at, hollow,
                                      pose_apply(target->palm, skeleton_palm_hollow(side)))
               : pick_with_fingers(hold, at, target, closing);
}
