#include "collision/hand/push.h"

#include "collision/hand/pick.h"
#include "collision/hand/tracking/dead_zone.h"
#include "collision/object/riders.h"

// From where a link of the proxy is to where it would be in `target`.
static vec3 link_shortfall(const proxy *proxy, const hand_form *target, int link) {
    return vec_sub(form_link(target, link).b, form_link(&proxy->form, link).b);
}

// How fast the tracked hand would move a point of what it holds or pushes.
static vec3 velocity_at(const hand_context *context, hand_side side, object_slot tool, vec3 point) {
    const hand *hand = &context->hands[side];
    vec3 velocity = quat_rotate(context->rig_frame.rotation, hand->tracker.velocity);
    vec3 palm = hand->proxy.form.palm.position;
    if (!tool || !object_at(&context->collision, tool)->joint) {
        vec3 spin = quat_rotate(context->rig_frame.rotation, hand->tracker.spin);
        return vec_add(velocity, vec_cross(spin, vec_sub(point, palm)));
    }
    vec3 at_hand = joint_rate(&context->collision, tool, palm);
    return vec_scale(joint_rate(&context->collision, tool, point),
                     vec_dot(velocity, at_hand) /
                         max_f(vec_length2(at_hand), HAND_SPAN * HAND_SPAN));
}

// The push of a hand, or of its `tool`, that was stopped at `met` with the motion `rest` to go.
static push push_at(const hand_context *context, hand_side side, const contact *met,
                    object_slot tool, vec3 rest) {
    vec3 normal = met->hit.normal;
    return (push){assembly_body(&context->collision, met->object),
                  tool,
                  met->hit.point,
                  normal,
                  -vec_dot(rest, normal),
                  -vec_dot(velocity_at(context, side, tool, met->hit.point), normal)};
}

static bool can_yield(const collision_world *collision, object_slot slot) {
    const object_state *object = object_at(collision, assembly_body(collision, slot));
    return !object->joint && !object->socket && !object->holder;
}

// A tool may be scraping over one object while it pushes another.
static push push_of_tool(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *hand = &context->hands[side];
    const proxy *proxy = &hand->proxy;
    const object_state *tool = held_object(context, hand);
    query_set near;
    query_set_gather(&near, &context->collision, tool->centre,
                     assembly_radius(&context->collision, hand->holding) + TOUCH_ON,
                     &context->caches[side].statics);
    query_set_remove_riders(&near, carrier_of_object(hand->holding));
    if (hand->works_on)
        query_set_remove_parts(&near, assembly_root(&context->collision, hand->works_on));
    push deepest = {.depth = 0};
    pose palm = proxy->form.palm;
    for (int i = 0; i < proxy->bearing_count; i++) {
        capsule part = proxy->bearings[i];
        capsule probe = {pose_apply(palm, part.a), pose_apply(palm, part.b), TOUCH_ON};
        for (uint32_t k = 0; k < near.count; k++) {
            contact met;
            if (!can_yield(&context->collision, near.slots[k]) ||
                !object_nearest(&context->collision, near.slots[k], probe, &met))
                continue;
            vec3 wanted = pose_apply(target->palm, pose_unapply(palm, met.hit.point));
            push pressed =
                push_at(context, side, &met, hand->holding, vec_sub(wanted, met.hit.point));
            if (pressed.depth > deepest.depth)
                deepest = pressed;
        }
    }
    return deepest;
}

// Fingers that close on an object from both sides push it only by what one side presses harder.
static push push_of_fingers(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *hand = &context->hands[side];
    const proxy *proxy = &hand->proxy;
    push presses[HAND_JOINTS];
    int count = 0;
    push deepest = {.depth = 0};
    for (uint32_t links = proxy->touching; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        object_slot slot = assembly_body(&context->collision, proxy->contacts[link].object);
        if (!slot || !object_at(&context->collision, slot)->pushable ||
            !can_yield(&context->collision, slot) ||
            proxy_carries(proxy, &context->collision, slot))
            continue;
        contact at = proxy_contact(proxy, &context->collision, link);
        presses[count] = push_at(context, side, &at, 0, link_shortfall(proxy, target, link));
        if (presses[count++].depth > deepest.depth)
            deepest = presses[count - 1];
    }
    float opposed = 0;
    for (int i = 0; i < count; i++)
        if (presses[i].object == deepest.object &&
            vec_dot(presses[i].normal, deepest.normal) < GRASP_OPPOSITION)
            opposed = max_f(opposed, presses[i].depth);
    deepest.depth -= opposed;
    return deepest.depth > PUSH_MIN_DEPTH ? deepest : (push){.depth = 0};
}

// What lies on an upturned hand and touches a table or a wall too is no rider, and would hold the
// hand down.
static push push_from_below(const hand_context *context, hand_side side, const hand_form *target) {
    const proxy *proxy = &context->hands[side].proxy;
    if (!proxy->touching || !proxy->carrier || !proxy_faces_up(proxy, side))
        return (push){.depth = 0};
    float rise = pose_apply(target->palm, form_palm_middle(target)).y -
                 pose_apply(proxy->form.palm, form_palm_middle(&proxy->form)).y - DEAD_ZONE_PALM;
    uint32_t links = rise > PUSH_MIN_DEPTH ? proxy_bearing_links(proxy, &context->collision) : 0;
    for (; links; links &= links - 1) {
        contact at = proxy_contact(proxy, &context->collision, __builtin_ctz(links));
        if (proxy_carries(proxy, &context->collision, at.object))
            continue;
        at.hit.normal = (vec3){0, -1, 0};
        return push_at(context, side, &at, 0, (vec3){0, rise, 0});
    }
    return (push){.depth = 0};
}

push push_of_step(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *hand = &context->hands[side];
    push of_fingers = push_of_fingers(context, side, target);
    if (!hand->holding && !of_fingers.object)
        return push_from_below(context, side, target);
    if (!hand->carrying || hand->proxy.bearing_count == 0)
        return of_fingers;
    push of_tool = push_of_tool(context, side, target);
    return of_tool.depth > of_fingers.depth ? of_tool : of_fingers;
}

float push_move_joint(const hand_context *context, hand_side side, object_slot slot, float change,
                      joint_obstacles obstacles) {
    hand *hand = &context->hands[side];
    obstacles.cache = &context->caches[side].statics;
    contact met = {.object = 0};
    float made = joint_move(&context->collision, slot, change, &obstacles, &met);
    if (made != 0)
        hand->moved = slot;
    if (met.object) {
        vec3 rest = vec_scale(joint_rate(&context->collision, slot, met.hit.point), change - made);
        hand->push = push_at(context, side, &met, slot, rest);
    }
    return made;
}

// How a joint gives way to a press on it, or on one of its parts; 0 if it does not.
static float yield_of(const hand_context *context, const hand *hand, object_slot slot,
                      const mesh_hit *at) {
    const object_state *object = object_at(&context->collision, slot);
    // The world learns of one object that a hand has moved, so a second waits for the next step.
    if (!object->pushable || object->holder || !pick_joint_obeys(&context->collision, slot) ||
        slot == hand->spared || (hand->moved && slot != hand->moved))
        return 0;
    vec3 rate = joint_rate(&context->collision, slot, at->point);
    float yield = -vec_dot(rate, at->normal);
    return abs_f(yield) > max_f(PUSH_MIN_SLANT * vec_length(rate), PUSH_MIN_LEVER) ? yield : 0;
}

bool push_joint(const hand_context *context, hand_side side, const hand_form *target) {
    hand *hand = &context->hands[side];
    if (vec_distance(hand->spared_at, hand->target_palm.position) > PUSH_SPARING_RANGE)
        hand->spared = 0;
    const proxy *proxy = &hand->proxy;
    object_slot object = 0;
    float change = 0;
    float deepest = PUSH_MIN_DEPTH;
    for (uint32_t links = proxy->touching; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        object_slot slot = proxy->contacts[link].object;
        if (!slot || slot == hand->spared ||
            !(object_at(&context->collision, slot)->joint ||
              object_at(&context->collision, slot)->parent))
            continue;
        contact at = proxy_contact(proxy, &context->collision, link);
        float depth = -vec_dot(link_shortfall(proxy, target, link), at.hit.normal);
        for (; slot && depth > deepest; slot = object_at(&context->collision, slot)->parent) {
            float yield = yield_of(context, hand, slot, &at.hit);
            if (yield == 0)
                continue;
            deepest = depth;
            object = slot;
            change = clamp_f(depth / yield, -PUSH_MAX_CHANGE, PUSH_MAX_CHANGE);
        }
    }
    if (!object)
        return false;
    // Fingers round its edge must not be overtaken, or the hand would pass through it.
    capsule links[HAND_JOINTS];
    form_links(&proxy->form, links);
    return push_move_joint(context, side, object, change,
                           (joint_obstacles){.fixed = links, .fixed_count = HAND_JOINTS}) != 0;
}
