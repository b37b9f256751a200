#include "collision/hand/two_palm_hold.h"

#define FACING (-0.6F)     // The cosine between the two sides' normals, at most.
#define STEEPEST 0.7F      // The upward part of either.
#define SAME_SIDE 0.8F     // A link presses with the others from this cosine up.
#define LEAST_PRESS 0.015F // How far the two tracked hands have gone in, together...
#define MOST_PRESS 0.5F    // ...and beyond what they are somewhere else.
#define RESNAP_DISTANCE 0.01F
#define PARTED 0.015F // The sum of their gaps that lets go.

#define THUMB_LINKS (finger_links(FINGER_THUMB) | 1U << skeleton_root(FINGER_THUMB))

static object_slot loose_object_at(const proxy *proxy, const collision_world *collision) {
    for (uint32_t left = proxy->touching; left; left &= left - 1) {
        object_slot slot = proxy->contacts[__builtin_ctz(left)].object;
        if (slot && object_is_free(object_at(collision, slot)))
            return slot;
    }
    return 0;
}

// From the surface to the skin of the deepest of these links of the tracked hand.
static float gap_of(const hand *hand, const palm_press *press, uint32_t links, pose at) {
    const hand_form *tracked = &hand->tracker.form;
    pose palm = pose_relative(at, hand->target_palm);
    vec3 normal = quat_rotate(quat_inverse(palm.rotation), press->normal);
    float least = HAND_SPAN;
    for (int link = 0; link < HAND_JOINTS; link++)
        if (links >> link & 1)
            least = min_f(least, vec_dot(tracked->shape[link], normal) - tracked->radii[link]);
    return least + vec_dot(palm.position, press->normal) - press->level;
}

static uint32_t links_along(const hand_contacts *touches, vec3 normal) {
    uint32_t links = 0;
    for (uint32_t left = touches->near; left; left &= left - 1)
        if (vec_dot(touches->contacts[__builtin_ctz(left)].normal, normal) > SAME_SIDE)
            links |= left & -left;
    return links & ~THUMB_LINKS;
}

// A thumb that sticks out is first to touch, but it is the rest of the hand that presses.
static palm_press press_at(const hand_contacts *touches, const link_contact *touch) {
    uint32_t links = links_along(touches, touch->normal);
    return (palm_press){links ? links : ALL_LINKS & ~THUMB_LINKS, touch->normal,
                        vec_dot(touch->point, touch->normal)};
}

// Finds the two contacts that face each other most squarely across the object.
static bool find_sides(const hand_contacts touches[HAND_SIDES], palm_press presses[HAND_SIDES]) {
    float best = FACING;
    for (uint32_t left = touches[HAND_LEFT].near; left; left &= left - 1) {
        const link_contact *one = &touches[HAND_LEFT].contacts[__builtin_ctz(left)];
        for (uint32_t right = touches[HAND_RIGHT].near; right; right &= right - 1) {
            const link_contact *other = &touches[HAND_RIGHT].contacts[__builtin_ctz(right)];
            if (contacts_oppose(one, other, best)) {
                best = vec_dot(one->normal, other->normal);
                presses[HAND_LEFT] = press_at(&touches[HAND_LEFT], one);
                presses[HAND_RIGHT] = press_at(&touches[HAND_RIGHT], other);
            }
        }
    }
    return best < FACING;
}

static bool is_between(const hand_context *context, object_slot slot, bool lifting,
                       palm_press presses[HAND_SIDES]) {
    pose at = object_at(&context->collision, slot)->pose;
    mesh_bvh mesh = object_bvh(&context->collision, slot);
    hand_contacts touches[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const proxy *proxy = &context->hands[side].proxy;
        const hand_form *form = &proxy->form;
        if (proxy_ignores(proxy, slot))
            return false;
        contacts_of_proxy(&touches[side], proxy, slot);
        if (lifting && !touches[side].near) {
            contacts_start(&touches[side], pose_relative(at, form->palm), form->shape, form->radii);
            contacts_find(&touches[side], &mesh, ALL_LINKS, GRASP_RANGE);
        }
    }
    // What lies on one hand, under the other, needs no holding.
    if (!find_sides(touches, presses) ||
        abs_f(quat_rotate(at.rotation, presses[HAND_LEFT].normal).y) > STEEPEST)
        return false;
    float depth = 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        depth -= gap_of(&context->hands[side], &presses[side], presses[side].links, at);
    return depth < MOST_PRESS && depth > (lifting ? -PARTED / 2 : LEAST_PRESS);
}

object_slot two_palm_hold_pick(const hand_context *context) {
    hand *hands = context->hands;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (!hands[side].tracked || hands[side].holding || hands[side].waiting ||
            hands[side].proxy.has_riders || hands[side].grasp.intent.squeezed ||
            hands[side].grasp.intent.parting > 0)
            return 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot slot = loose_object_at(&hands[side].proxy, &context->collision);
        palm_press presses[HAND_SIDES] = {{0}};
        if (slot && is_between(context, slot,
                               grasp_is_lifting(&hands[HAND_LEFT].grasp) &&
                                   grasp_is_lifting(&hands[HAND_RIGHT].grasp),
                               presses)) {
            hands[HAND_LEFT].grasp.press = presses[HAND_LEFT];
            hands[HAND_RIGHT].grasp.press = presses[HAND_RIGHT];
            for (hand *hand = hands; hand < hands + HAND_SIDES; hand++)
                hand->grasp.untested = RESNAP_DISTANCE;
            return slot;
        }
    }
    return 0;
}

// The resolved hand goes on toward the tracked one, until its palm is on the surface.
static void follow_press(hand *hand, pose at) {
    grasp *grasp = &hand->grasp;
    if (grasp->untested < RESNAP_DISTANCE)
        return;
    grasp->untested = 0;
    pose palm = pose_relative(at, hand->target_palm);
    float sunk = -gap_of(hand, &grasp->press, RIGID_LINKS, at);
    palm.position = vec_mad(palm.position, grasp->press.normal, max_f(sunk, 0));
    grasp_plan_snap(grasp, palm, hand->tracker.form.shape);
}

bool two_palm_hold_lasts(hand hands[HAND_SIDES], pose at) {
    float gaps = 0;
    for (hand *hand = hands; hand < hands + HAND_SIDES; hand++) {
        follow_press(hand, at);
        gaps += gap_of(hand, &hand->grasp.press, hand->grasp.press.links, at);
    }
    return gaps < PARTED;
}
