#include "collision/hand/grip_snap.h"

#include "collision/hand/proxy/proxy.h"

#define FACING_MERIT 3.0F // In digits that touch: the worth of a palm that faces the object.
#define BACKING_STRIDE 0.015F

enum { BACKING_TRIES = 4 };

#define CLEAR_GAP (FINE_SKIN / 2)
#define AIMED_GAP (1.5F * FINE_SKIN)
#define LONGEST_TURN 0.3F // Radians at a joint, in one pass.

enum { MOST_PASSES = 7, OPENINGS = 2 };

typedef struct {
    hand *hand;
    hand_side side;
    proxy_cache *cache;
    collision_world collision;
    const hand_form *tracked;
} snap_context;

// The link that is deepest in the mesh, or -1.
static int find_deepest(hand_contacts *hand, const mesh_bvh *mesh, uint32_t links) {
    hand->near = 0;
    contacts_find(hand, mesh, links, CLEAR_GAP);
    int deepest = -1;
    for (uint32_t left = hand->near; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        if (deepest < 0 || hand->contacts[link].gap < hand->contacts[deepest].gap)
            deepest = link;
    }
    return deepest;
}

static bool clear_palm(hand_contacts *hand, const mesh_bvh *mesh, pose *palm) {
    for (int passes = 0; passes < MOST_PASSES; passes++) {
        int link = find_deepest(hand, mesh, RIGID_LINKS);
        if (link < 0)
            return true;
        const link_contact *touch = &hand->contacts[link];
        vec3 shift = vec_scale(touch->normal, AIMED_GAP - touch->gap);
        palm->position = vec_add(palm->position, shift);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            hand->joints[joint] = vec_add(hand->joints[joint], shift);
    }
    return false;
}

// Each joint above the link turns in proportion to how much that helps.
static void turn_out(vec3 joints[HAND_JOINTS], int link, const link_contact *touch) {
    int tip = skeleton_tip(link / 5);
    float leverage = 1e-8F;
    for (int pivot = tip - 3; pivot < link; pivot++)
        leverage += vec_length2(vec_cross(vec_sub(touch->point, joints[pivot]), touch->normal));
    for (int pivot = link - 1; pivot >= tip - 3; pivot--) {
        vec3 axis = vec_cross(vec_sub(touch->point, joints[pivot]), touch->normal);
        vec3 half =
            vec_limit(vec_scale(axis, (AIMED_GAP - touch->gap) / leverage / 2), LONGEST_TURN / 2);
        pose turned = {joints[pivot], quat_unit((quat){half.x, half.y, half.z, 1})};
        for (int joint = pivot + 1; joint <= tip; joint++)
            joints[joint] = pose_apply(turned, vec_sub(joints[joint], joints[pivot]));
    }
}

// Starts from the directions of the bones in `start`, at their lengths in the form.
static bool clear_finger(hand_contacts *hand, const mesh_bvh *mesh, hand_form *form, int finger,
                         const vec3 start[HAND_JOINTS]) {
    int tip = skeleton_tip(finger);
    for (int joint = tip - 2; joint <= tip; joint++) {
        vec3 way = vec_unit(vec_sub(start[joint], start[joint - 1]), (vec3){0, 0, -1});
        hand->joints[joint] =
            vec_mad(hand->joints[joint - 1], quat_rotate(form->palm.rotation, way),
                    vec_distance(form->shape[joint], form->shape[joint - 1]));
    }
    for (int passes = 0; passes < MOST_PASSES; passes++) {
        int link = find_deepest(hand, mesh, finger_links(finger));
        if (link >= 0) {
            turn_out(hand->joints, link, &hand->contacts[link]);
            continue;
        }
        for (int joint = tip - 2; joint <= tip; joint++)
            form->shape[joint] = pose_unapply(form->palm, hand->joints[joint]);
        return true;
    }
    return false;
}

// Shifts the palm, and turns each finger's joints, by the least that takes them out of the mesh. A
// finger that is too deep for that starts from its shape in `spare`, or else from an open one. The
// palm is in the mesh's frame. Returns false if some part is left inside.
static bool depenetrate_hand(hand_form *form, const mesh_bvh *mesh, const vec3 spare[HAND_JOINTS],
                             hand_side side) {
    hand_contacts hand;
    contacts_start(&hand, form->palm, form->shape, form->radii);
    if (!clear_palm(&hand, mesh, &form->palm))
        return false;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        bool clear = clear_finger(&hand, mesh, form, finger, form->shape) ||
                     clear_finger(&hand, mesh, form, finger, spare);
        for (int opening = 1; !clear && opening <= OPENINGS; opening++) {
            hand_form opened = *form;
            skeleton_open(opened.shape, side, (float)opening / OPENINGS);
            clear = clear_finger(&hand, mesh, form, finger, opened.shape);
        }
        if (!clear)
            return false;
    }
    return true;
}

static pose object_pose(const snap_context *context) {
    return object_at(&context->collision, context->hand->part)->pose;
}

// Only the part that the hand holds lets it through.
static bool way_is_free(const snap_context *context, const hand_form *to) {
    const proxy *from = &context->hand->proxy;
    capsule way = {from->form.palm.position, to->palm.position, FINE_SKIN};
    // Deep inside a large object, a hand would meet none of its triangles either.
    if (object_nearest(&context->collision, context->hand->part, way, NULL) &&
        !proxy_ignores(from, context->hand->part))
        return false;
    query_set near;
    query_set_gather(&near, &context->collision, way.a, 2 * HAND_SPAN + vec_distance(way.a, way.b),
                     &context->cache->statics);
    query_set_remove(&near, context->hand->part);
    for (int i = 0; i < PROXY_MAX_IGNORED; i++)
        query_set_remove(&near, from->ignored[i]);
    for (int link = HAND_JOINTS; link-- > 0;) {
        capsule end = form_link(to, link);
        if (query_set_stops(&near, &(capsule_move){form_link(&from->form, link), end.a, end.b}))
            return false;
    }
    return true;
}

// A real test, whatever contacts the hand had kept.
static void move_toward(const snap_context *context, const hand_form *target, object_slot load) {
    proxy *proxy = &context->hand->proxy;
    proxy->pressing = false;
    proxy_step(proxy, context->cache, &context->collision, target,
               &(proxy_load){.object = load, .part = load});
    proxy->pressing = false;
}

// With the palm where it is, closes the fingers toward the tracked ones and finds what they touch.
static void bend_toward(const snap_context *context, const vec3 shape[HAND_JOINTS]) {
    proxy *proxy = &context->hand->proxy;
    hand_form target = *context->tracked;
    target.palm = proxy->form.palm;
    __builtin_memcpy(target.shape, shape, sizeof target.shape);
    move_toward(context, &target, context->hand->part);
}

// Puts the hand as near to `palm`, in the object's frame, as the object allows.
static bool snap_to(const snap_context *context, pose palm, const vec3 shape[HAND_JOINTS]) {
    proxy *proxy = &context->hand->proxy;
    hand_form snapped = proxy->form;
    snapped.palm = palm;
    __builtin_memcpy(snapped.shape, shape, sizeof snapped.shape);
    mesh_bvh mesh = object_bvh(&context->collision, context->hand->part);
    if (!depenetrate_hand(&snapped, &mesh, proxy->form.shape, context->side))
        return false;
    snapped.palm = pose_compose(object_pose(context), snapped.palm);
    snapped.palm.rotation = quat_unit(snapped.palm.rotation);
    if (!way_is_free(context, &snapped))
        return false;
    proxy->form = snapped;
    proxy->touching = 0;
    return true;
}

static float merit_of(const snap_context *context) {
    const proxy *snapped = &context->hand->proxy;
    uint32_t links = proxy_links_on(snapped, context->hand->part);
    int digits = __builtin_popcount(opposition_of_proxy(snapped, context->hand->part));
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        digits += (links & finger_links(finger)) != 0;
    return (float)digits;
}

// A controller says nothing of how a thing is held. Its hand tries turning its palm to the surface,
// with a few rolls about that, and staying as it is; and keeps what gives the best grip.
static bool snap_facing(const snap_context *context) {
    static const struct {
        float facing, roll;
    } TURNS[] = {{1, 0}, {0, 0}, {0.5F, 0}, {1, 1.05F}, {1, -1.05F}};
    const grip_snap *snap = &context->hand->grasp.snap;
    vec3 hollow = skeleton_palm_hollow(context->side);
    vec3 inward = quat_rotate(snap->palm.rotation, (vec3){0, hollow.y < 0 ? -1 : 1, 0});
    vec3 toward = vec_scale(snap->normal, -1);
    quat faced = quat_between(inward, toward);
    const proxy before = context->hand->proxy;
    proxy best = before;
    float most = -FACING_MERIT - 1;
    for (size_t i = 0; i < sizeof TURNS / sizeof *TURNS && most < HAND_FINGERS + FACING_MERIT;
         i++) {
        quat turn = quat_mul(quat_about(toward, TURNS[i].roll),
                             quat_blend(QUAT_IDENTITY, faced, TURNS[i].facing));
        quat rotation = quat_mul(turn, snap->palm.rotation);
        vec3 point = vec_sub(pose_apply(snap->palm, hollow), quat_rotate(rotation, hollow));
        context->hand->proxy = before;
        if (!snap_to(context, (pose){point, rotation}, snap->shape))
            continue;
        bend_toward(context, context->tracked->shape);
        float merit = merit_of(context) + FACING_MERIT * vec_dot(quat_rotate(turn, inward), toward);
        if (merit > most) {
            most = merit;
            best = context->hand->proxy;
        }
    }
    context->hand->proxy = best;
    return most > -FACING_MERIT - 1;
}

// Where the fingers cannot get round it, they at least come up against it.
static void move_up_to_object(const snap_context *context) {
    proxy *proxy = &context->hand->proxy;
    vec3 tips =
        vec_lerp(form_link(&proxy->form, THUMB_TIP).b, form_link(&proxy->form, INDEX_TIP).b, 0.5F);
    contact found;
    if (!object_nearest(&context->collision, context->hand->part, (capsule){tips, tips, HAND_SPAN},
                        &found))
        return;
    hand_form target = proxy->form;
    target.palm.position = vec_add(target.palm.position, vec_sub(found.hit.point, tips));
    move_toward(context, &target, 0);
}

// A hand that the object has run into must get out of it somehow. It backs off, opens, and comes in
// again as far as it can.
static bool snap_from_outside(const snap_context *context) {
    const grip_snap *snap = &context->hand->grasp.snap;
    proxy *proxy = &context->hand->proxy;
    hand_form open = proxy->form;
    skeleton_open(open.shape, context->side, 1);
    vec3 back = quat_rotate(snap->palm.rotation, (vec3){0, context->side == HAND_LEFT ? -1 : 1, 1});
    for (int doubling = 0; doubling < BACKING_TRIES; doubling++) {
        float away = BACKING_STRIDE * (float)(1 << doubling);
        if (!snap_to(context, (pose){vec_mad(snap->palm.position, back, away), snap->palm.rotation},
                     open.shape))
            continue;
        hand_form target = proxy->form;
        target.palm.position = pose_apply(object_pose(context), snap->palm.position);
        move_toward(context, &target, 0);
        return true;
    }
    return false;
}

static bool try_snap(const snap_context *context) {
    const grasp *grasp = &context->hand->grasp;
    if (grasp->controller && !grasp->press.links)
        return snap_facing(context);
    if (!snap_to(context, grasp->snap.palm, grasp->snap.shape)) {
        if (!proxy_ignores(&context->hand->proxy, context->hand->part) ||
            !snap_from_outside(context))
            return false;
        bend_toward(context, grasp->smoothing.shape);
        return true;
    }
    bend_toward(context,
                grasp_is_placed(grasp) ? context->hand->proxy.form.shape : grasp->smoothing.shape);
    return true;
}

void grip_snap_step(const hand_context *context, hand_side side, const hand_form *target) {
    hand *hand = &context->hands[side];
    grip_snap *snap = &hand->grasp.snap;
    const object_state *object = held_object(context, hand);
    bool due = snap->tries == GRIP_SNAP_TRIES ||
               (snap->tries > 0 && vec_distance(object->centre, snap->tried_at) > GRIP_SNAP_STRIDE);
    bool sunk = hand->grasp.controller
                    ? !hand->grasp.press.links
                    : grasp_sunk_fingers(&hand->grasp) || (!snap->snapped && snap->tries == 0);
    bool adrift = sunk && !hand->proxy.touching && hand->grasp.intent.loosening == 0;
    if (!due && !adrift)
        return;

    snap_context snapping = {hand, side, &context->caches[side], context->collision, target};
    if (due) {
        snap->snapped = try_snap(&snapping);
        snap->tries = snap->snapped ? 0 : snap->tries - 1;
        snap->tried_at = object->centre;
    }
    if (sunk && !proxy_links_on(&hand->proxy, hand->part))
        move_up_to_object(&snapping);

    hand->proxy.bearing_count = 0;
    hold_refit(hand, object->pose);
}
