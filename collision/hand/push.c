#include "collision/hand/push.h"

#include "collision/hand/tracking/dead_zone.h"
#include "collision/object/riders.h"

// From where a link of the proxy is to where it would be in `target`.
static vec3 blow_shortfall(const proxy *resolved, const hand_form *target, int link) {
    return vec_sub(form_link(target, link).b, form_link(&resolved->form, link).b);
}

// How fast the tracked hand would move a point of what it holds or pushes.
static vec3 velocity_at(const hand_context *context, hand_side side, object_slot tool, vec3 point) {
    const hand *striker = &context->hands[side];
    vec3 velocity = quat_rotate(context->rig_frame.rotation, striker->device.velocity);
    vec3 palm = striker->proxy.form.palm.position;
    if (!tool || !object_at(context->all, tool)->joint) {
        vec3 spin = quat_rotate(context->rig_frame.rotation, striker->device.spin);
        return vec_add(velocity, vec_cross(spin, vec_sub(point, palm)));
    }
    const linkage *pivot = joint_of(context->all, tool);
    vec3 at_hand = joint_rate(pivot, palm);
    return vec_scale(joint_rate(pivot, point),
                     vec_dot(velocity, at_hand) /
                         max_f(vec_length2(at_hand), HAND_SPAN * HAND_SPAN));
}

// The push of a hand, or of its `tool`, that was stopped at `met` with the motion `rest` to go.
static blow blow_at(const hand_context *context, hand_side side, const contact *met,
                    object_slot tool, vec3 rest) {
    vec3 normal = met->hit.normal;
    return (blow){met->object,
                  tool,
                  met->hit.point,
                  normal,
                  -vec_dot(rest, normal),
                  -vec_dot(velocity_at(context, side, tool, met->hit.point), normal)};
}

static bool can_yield(collision_world all, object_slot slot) {
    const object_state *object = object_at(all, slot);
    return !object->joint && !object->socket && !object->holder;
}

// A tool may be scraping over one object while it pushes another.
static blow blow_of_tool(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *striker = &context->hands[side];
    const proxy *resolved = &striker->proxy;
    const object_state *tool = held_object(context, striker);
    query_set near;
    query_set_gather(&near, context->all, tool->centre, tool->radius + TOUCH_ON,
                     &context->caches[side].statics);
    query_set_remove_riders(&near, carrier_of_object(striker->holding));
    blow deepest = {.depth = 0};
    pose palm = resolved->form.palm;
    for (int i = 0; i < resolved->bearing_count; i++) {
        capsule part = resolved->bearings[i];
        capsule probe = {pose_apply(palm, part.a), pose_apply(palm, part.b), TOUCH_ON};
        for (uint32_t k = 0; k < near.count; k++) {
            contact met;
            if (!can_yield(context->all, near.slots[k]) ||
                !object_nearest(context->all, near.slots[k], probe, &met))
                continue;
            vec3 wanted = pose_apply(target->palm, pose_unapply(palm, met.hit.point));
            blow press =
                blow_at(context, side, &met, striker->holding, vec_sub(wanted, met.hit.point));
            if (press.depth > deepest.depth)
                deepest = press;
        }
    }
    return deepest;
}

// Fingers that close on an object from both sides shove it only by what one side presses harder.
static blow blow_of_fingers(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *striker = &context->hands[side];
    const proxy *resolved = &striker->proxy;
    blow presses[HAND_JOINTS];
    int count = 0;
    blow deepest = {.depth = 0};
    for (uint32_t links = resolved->touching; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        object_slot slot = resolved->contacts[link].object;
        if (!slot || !object_at(context->all, slot)->pushable || !can_yield(context->all, slot) ||
            proxy_carries(resolved, context->all, slot))
            continue;
        contact at = proxy_contact(resolved, context->all, link);
        presses[count] = blow_at(context, side, &at, 0, blow_shortfall(resolved, target, link));
        if (presses[count++].depth > deepest.depth)
            deepest = presses[count - 1];
    }
    float opposed = 0;
    for (int i = 0; i < count; i++)
        if (presses[i].object == deepest.object &&
            vec_dot(presses[i].normal, deepest.normal) < GRASP_OPPOSITION)
            opposed = max_f(opposed, presses[i].depth);
    deepest.depth -= opposed;
    return deepest.depth > PUSH_MIN_DEPTH ? deepest : (blow){.depth = 0};
}

// What lies on an upturned hand and touches a table or a wall too is no passenger, and would hold
// the hand down.
static blow blow_from_below(const hand_context *context, hand_side side, const hand_form *target) {
    const proxy *resolved = &context->hands[side].proxy;
    if (!resolved->touching || !resolved->carrier || !proxy_faces_up(resolved, side))
        return (blow){.depth = 0};
    float rise = pose_apply(target->palm, form_palm_middle(target)).y -
                 pose_apply(resolved->form.palm, form_palm_middle(&resolved->form)).y - STEADY_PLAY;
    uint32_t links = rise > PUSH_MIN_DEPTH ? proxy_bearing_links(resolved, context->all) : 0;
    for (; links; links &= links - 1) {
        contact at = proxy_contact(resolved, context->all, __builtin_ctz(links));
        if (proxy_carries(resolved, context->all, at.object))
            continue;
        at.hit.normal = (vec3){0, -1, 0};
        return blow_at(context, side, &at, 0, (vec3){0, rise, 0});
    }
    return (blow){.depth = 0};
}

blow blow_of_step(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *striker = &context->hands[side];
    blow of_fingers = blow_of_fingers(context, side, target);
    if (!striker->holding && !of_fingers.object)
        return blow_from_below(context, side, target);
    if (!striker->carrying || striker->proxy.bearing_count == 0)
        return of_fingers;
    blow of_tool = blow_of_tool(context, side, target);
    return of_tool.depth > of_fingers.depth ? of_tool : of_fingers;
}

float push_move_joint(const hand_context *context, hand_side side, object_slot slot, float change,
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
    return push_move_joint(context, side, object, change,
                           (joint_company){.bystanders = links, .bystander_count = HAND_JOINTS}) !=
           0;
}
