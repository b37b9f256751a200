#include "collision/hand/handle.h"

#include <stddef.h>

#include "collision/geometry/tolerance.h"
#include "collision/hand/hold.h"
#include "collision/hand/push.h"
#include "collision/object/joint.h"

// Moves the joint, and notes what came of it on the hand.
static float work(const hand_context *context, hand_side side, object_slot slot, float change,
                  joint_company company) {
    hand *worker = &context->hands[side];
    company.cache = &context->caches[side].statics;
    contact met = {.object = 0};
    float made = joint_move(context->all, slot, change, &company, &met);
    if (made != 0)
        worker->moved = slot;
    if (met.object) {
        vec3 rest =
            vec_scale(joint_rate(joint_of(context->all, slot), met.hit.point), change - made);
        worker->struck = blow_at(context, side, &met, slot, rest);
    }
    return made;
}

// A hand that goes on round after the wheel has stopped is still ahead of it past the half turn,
// and has to come back the way that it went. After a whole turn it has slipped round to where it
// began.
static float unwrap(float lead, float before) {
    float gap = before - lead;
    lead += gap > VEC_PI ? 2 * VEC_PI : gap < -VEC_PI ? -2 * VEC_PI : 0;
    return abs_f(lead) < 2 * VEC_PI ? lead : lead > 0 ? lead - 2 * VEC_PI : lead + 2 * VEC_PI;
}

void handle_turn(const hand_context *context, hand_side side) {
    object_slot slot = context->hands[side].holding;
    bool slides = joint_of(context->all, slot)->slides;
    capsule links[HAND_SIDES * HAND_JOINTS];
    joint_company company = {.riders = links};
    float leads = 0;
    float guides = 0;
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != slot)
            continue;
        form_links(&on->proxy.form, links + company.rider_count);
        company.rider_count += HAND_JOINTS;
        if (!on->guiding)
            continue;
        float lead = joint_lead(context->all, slot, on->grip, hold_wish(on));
        on->lead = slides ? lead : unwrap(lead, on->lead);
        leads += on->lead;
        guides++;
    }
    float made = work(context, side, slot, leads / guides, company);
    for (hand *on = context->hands; made != 0 && on < context->hands + HAND_SIDES; on++) {
        if (on->holding == slot) {
            on->lead -= made;
            on->proxy.form.palm = hold_palm(on, object_at(context->all, slot)->pose);
        }
    }
}

bool handle_push(const hand_context *context, hand_side side, const hand_form *target) {
    hand *own = &context->hands[side];
    if (vec_distance(own->spared_at, own->target_palm.position) > PUSH_SPARING_RANGE)
        own->spared = 0;
    const proxy *pusher = &own->proxy;
    object_slot object = 0;
    float change = 0;
    float deepest = PUSH_MIN_DEPTH;
    for (uint32_t links = pusher->touching; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        object_slot slot = pusher->contacts[link].object;
        const object_state *touched = slot ? object_at(context->all, slot) : NULL;
        // The room learns of one object that a hand has moved, so a second waits for the next step.
        if (!touched || !touched->joint || !touched->pushable || touched->locked ||
            touched->holder || slot == own->spared || (own->moved && slot != own->moved))
            continue;
        contact at = proxy_contact(pusher, context->all, link);
        float depth = -vec_dot(blow_shortfall(pusher, target, link), at.hit.normal);
        vec3 rate = joint_rate(joint_of(context->all, slot), at.hit.point);
        float yield = -vec_dot(rate, at.hit.normal);
        if (depth > deepest &&
            abs_f(yield) > max_f(PUSH_MIN_SLANT * vec_length(rate), PUSH_MIN_LEVER)) {
            deepest = depth;
            object = slot;
            change = clamp_f(depth / yield, -PUSH_MAX_CHANGE, PUSH_MAX_CHANGE);
        }
    }
    if (!object)
        return false;
    // Fingers round its edge must not be overtaken, or the hand would pass through it.
    capsule links[HAND_JOINTS];
    form_links(&pusher->form, links);
    return work(context, side, object, change,
                (joint_company){.bystanders = links, .bystander_count = HAND_JOINTS}) != 0;
}
