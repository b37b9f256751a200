#include "collision/hand/palm_support.h"

#include <stddef.h>

#include "collision/object/riders.h"
#include "collision/object/weight.h"

#define OUTLINE 0.01F     // The hand is under what is this far beyond its links, seen from above...
#define MOST_DROP 0.1F    // ...and no higher than this.
#define MOST_SUNK 0.1F    // Nothing stops a held object at a hand, so it may be let go this deep.
#define GENTLE_SPEED 0.7F // What is let go more slowly over an upturned hand was not thrown.

// A tracker that misses a few frames does not drop what lies on the hand.
#define MISSED_SECONDS 0.15F

bool palm_is_solid(const hand *hand) {
    return !hand->holding &&
           (hand->tracked || (hand->proxy.has_riders && hand->lost_seconds < MISSED_SECONDS));
}

bool palm_is_under(const hand_form *form, const collision_world *collision, object_slot slot) {
    const object_state *state = object_at(collision, slot);
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule bone = form_link(form, link);
        vec3 along = vec_sub(bone.b, bone.a);
        float share = vec_dot(vec_sub(state->centre, bone.a), vec_level(along)) /
                      max_f(vec_length2(vec_level(along)), 1e-12F);
        vec3 below = vec_mad(bone.a, along, clamp_f(share, 0, 1));
        if (vec_level_distance(below, state->centre) < bone.radius + OUTLINE &&
            state->centre.y > below.y && state->box.low.y < below.y + MOST_DROP)
            return true;
    }
    return false;
}

static bool can_move(const collision_world *collision, object_slot slot, pose to, bool past_loose) {
    pose from = object_at(collision, slot)->pose;
    query_set near;
    rider_gather(&near, collision, slot, from, object_travel(collision, slot, from, to) + TOUCH_ON);
    query_set_remove_riders(&near, carrier_of_object(slot));
    for (uint32_t i = near.count; past_loose && i-- > 0;)
        if (!object_at(collision, near.slots[i])->joint)
            query_set_remove(&near, near.slots[i]);
    return object_at(collision, slot)->overlap != OVERLAP_SCENE &&
           !object_sweep(&near, slot, from, to, NULL, NULL);
}

// A hand may be so deep in a large object that it meets none of the triangles.
static bool is_sunk(const hand_form *form, const collision_world *collision, object_slot slot) {
    if (form_is_within(form, PALM_FIRM_LINKS, -OVERTAKEN_DEPTH, collision, slot))
        return true;
    vec3 middle = pose_apply(form->palm, form_palm_middle(form));
    return object_at(collision, slot)->centre.y > middle.y &&
           object_nearest(collision, slot,
                          (capsule){middle, vec_raise(middle, -MOST_SUNK), FINE_SKIN}, NULL);
}

// The object is raised by as much as a hand that came up from below would fall short.
bool palm_lift_out(const hand_form *form, const collision_world *collision, object_slot slot) {
    if (!is_sunk(form, collision, slot))
        return true;
    query_set one;
    query_set_of_object(&one, collision, slot);
    float reached = 1;
    for (uint32_t links = PALM_FIRM_LINKS; links; links &= links - 1) {
        capsule to = form_link(form, __builtin_ctz(links));
        capsule from = {vec_raise(to.a, -MOST_SUNK), vec_raise(to.b, -MOST_SUNK),
                        to.radius + FINE_SKIN};
        contact met;
        if (query_set_overlaps(&one, from))
            return false;
        if (query_set_sweep(&one, from, to.a, to.b, &met))
            reached = min_f(reached, met.hit.t);
    }
    pose raised = object_at(collision, slot)->pose;
    raised.position.y += (1 - reached) * MOST_SUNK;
    if (!can_move(collision, slot, raised, false))
        return false;
    object_move(collision, slot, raised);
    return true;
}

bool palm_would_receive(const hand *hand, hand_side side, const collision_world *collision,
                        object_slot slot) {
    const hand_form *form = &hand->proxy.form;
    if (!palm_is_solid(hand) || vec_length(object_at(collision, slot)->velocity) > GENTLE_SPEED ||
        weight_share(collision, slot, 1) > 1)
        return false;
    return proxy_faces_up(&hand->proxy, side) ||
           (proxy_faces_up(&hand->proxy, !side) &&
            palm_is_under(form, collision, slot)); // On its back.
}

bool palm_receive(const hand *hand, hand_side side, const collision_world *collision,
                  object_slot slot) {
    if (!palm_would_receive(hand, side, collision, slot) ||
        !palm_lift_out(&hand->proxy.form, collision, slot))
        return false;
    object_state *state = object_at(collision, slot);
    state->velocity = state->spin = (vec3){0, 0, 0};
    return true;
}

void palm_begin_step(const hand_context *context, palm_before before[HAND_SIDES]) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *hand = &context->hands[side];
        hand->proxy.carrier = hand->holding ? 0 : carrier_of_hand(context->user, side);
        hand->proxy.restarted = false;
        before[side].holding = 0;
        before[side].form.palm = hand->proxy.form.palm;
        if (hand->holding)
            before[side] =
                (palm_before){hand->holding, hand->proxy.form, held_object(context, hand)->pose};
    }
}

// Only what its user could have drawn in to the chest comes along, so nothing leaves a cage.
static void bring_afar(const collision_world *collision, proxy *proxy, pose from, vec3 chest) {
    pose to = proxy->form.palm;
    for (object_slot slot = 0; (slot = riders_next(collision, proxy->carrier, slot));) {
        const object_state *object = object_at(collision, slot);
        pose drawn_in = {vec_add(object->pose.position, vec_sub(chest, object->centre)),
                         object->pose.rotation};
        if (!can_move(collision, slot, drawn_in, true) ||
            !rider_bring(collision, slot, from, to, pose_apply(to, form_palm_middle(&proxy->form))))
            rider_set_carrier(collision, slot, 0);
    }
}

// An upturned hand that has let go and moved on in one step would have taken the object along. It
// goes back, and does so in the next.
static void stay_under(hand *hand, hand_side side, const collision_world *collision,
                       object_slot slot, const palm_before *before) {
    proxy *proxy = &hand->proxy;
    if (proxy->restarted || !proxy_faces_up(proxy, side) ||
        !palm_would_receive(hand, side, collision, slot) ||
        !pose_equal(object_at(collision, slot)->pose, before->held))
        return;
    proxy->form = before->form;
    proxy->touching = 0;
    proxy->pressing = false;
}

static void lay_on_a_hand(const hand_context *context, const step_event *release,
                          const palm_before *before) {
    const collision_world *collision = &context->collision;
    object_slot slot = release->slot;
    if (release->reason != REASON_OPENED || !object_is_free(object_at(collision, slot)))
        return;
    if (before->holding == slot)
        stay_under(&context->hands[release->hand], release->hand, collision, slot, before);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *hand = &context->hands[side];
        if (palm_is_solid(hand) &&
            form_is_within(&hand->proxy.form, ALL_LINKS, PALM_RANGE, collision, slot) &&
            palm_receive(hand, side, collision, slot) &&
            palm_is_under(&hand->proxy.form, collision, slot)) {
            rider_set_carrier(collision, slot, carrier_of_hand(context->user, side));
            hand->proxy.has_riders = true;
            return;
        }
    }
}

void palm_end_step(const hand_context *context, const palm_before before[HAND_SIDES], vec3 chest) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        proxy *proxy = &context->hands[side].proxy;
        proxy->has_riders = proxy->has_riders && palm_is_solid(&context->hands[side]);
        if (proxy->has_riders && proxy->restarted &&
            !pose_equal(before[side].form.palm, proxy->form.palm))
            bring_afar(&context->collision, proxy, before[side].form.palm, chest);
    }
    const event_list *events = context->events;
    for (const step_event *event = events->items; event < events->items + events->count; event++)
        if (event->kind == EVENT_RELEASE)
            lay_on_a_hand(context, event, &before[event->hand]);
}
