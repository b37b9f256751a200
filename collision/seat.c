#include "collision/seat.h"

#include "collision/hold.h"
#include "collision/pick.h"
#include "collision/tolerance.h"

enum { BACK_OFFS = 4, MOST_DOUBLINGS = 6 };

typedef struct {
    hand *holder;
    proxy_cache *cache;
    surroundings all;
    hand_form target;
} fitting;

static void step(fitting *fit, uint32_t through) {
    proxy *moved = &fit->holder->proxy;
    proxy_step(moved, fit->cache, fit->all, &fit->target, &(proxy_load){.object = through});
    moved->pressing = false;
}

// The object stops the fingers either way, and the palm unless it may go `through`.
static void move_palm(fitting *fit, pose palm, bool through) {
    fit->target.palm = palm;
    step(fit, through ? fit->holder->holding : 0);
}

static void bend_to(fitting *fit, const vec3 shape[HAND_JOINTS]) {
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        fit->target.shape[joint] = shape[joint];
    move_palm(fit, fit->holder->proxy.form.palm, true);
}

static bool is_clear(const fitting *fit, const hand_form *form, vec3 came_from) {
    uint32_t object = fit->holder->holding;
    contact found;
    // Deep inside a large object, a hand would meet none of its triangles either.
    capsule way = {came_from, form->palm.position, FINE_SKIN};
    return !object_nearest(fit->all, object, way, &found) &&
           !form_is_within(form, fit->all, object, 0);
}

// Puts the palm there if the hand has room. Only the object that it holds lets it through.
static bool hop(fitting *fit, pose palm) {
    proxy *moved = &fit->holder->proxy;
    hand_form there = moved->form;
    there.palm = palm;
    vec3 from = moved->form.palm.position;
    if (!is_clear(fit, &there, from))
        return false;
    const proxy before = *moved;
    move_palm(fit, palm, true);
    if (is_clear(fit, &moved->form, from))
        return true;
    *moved = before; // Something stopped it half way.
    return false;
}

// Sliding would catch on an object that is beside or behind the hand, so the hand first goes over
// the seat, as near as it has room.
static void go_over(fitting *fit, pose seat, hand_side side) {
    vec3 back = vec_sub(form_palm_middle(&fit->holder->proxy.form), skeleton_palm_hollow(side));
    back = quat_rotate(seat.rotation, vec_unit(back, back));
    for (int i = 0; i < BACK_OFFS && !hop(fit, seat); i++)
        seat.position = vec_mad(seat.position, back, SEAT_STRIDE);
}

// An object that fell into the hand may be taken with fingers still in it.
static void come_out(fitting *fit) {
    static const vec3 WAYS[] = {{0, 0, 1}, {0, 1, 0},  {0, -1, 0},
                                {1, 0, 0}, {-1, 0, 0}, {0, 0, -1}};
    const hand_form *form = &fit->holder->proxy.form;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        fit->target.shape[joint] = form->shape[joint];
    for (int doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
        float distance = SEAT_STRIDE / 4 * (float)(1 << doublings);
        for (const vec3 *way = WAYS; way < WAYS + sizeof WAYS / sizeof *WAYS; way++)
            if (hop(fit,
                    (pose){pose_apply(form->palm, vec_scale(*way, distance)), form->palm.rotation}))
                return;
    }
}

static void take_seat(fitting *fit, const hand_form *tracked, hand_side side) {
    const grasp *hold = &fit->holder->grasp;
    pose seat = pose_compose(object_at(fit->all, fit->holder->holding)->pose, hold->seat.palm);
    bend_to(fit, hold->open_shape);
    if (hold->controller)
        go_over(fit, seat, side);
    move_palm(fit, seat, false);
    bend_to(fit, hold->seat.shape);
    move_palm(fit, seat, false);
    bend_to(fit, tracked->shape);
}

// Where the fingers cannot get round it, they at least come up against it.
static void nestle(fitting *fit) {
    const hand_form *form = &fit->holder->proxy.form;
    vec3 tips = vec_lerp(form_link(form, skeleton_tip(FINGER_THUMB)).b,
                         form_link(form, skeleton_tip(FINGER_INDEX)).b, 0.5F);
    contact found;
    if (!object_nearest(fit->all, fit->holder->holding, (capsule){tips, tips, HAND_SPAN}, &found))
        return;
    pose palm = form->palm;
    palm.position = vec_add(palm.position, vec_sub(found.hit.point, tips));
    move_palm(fit, palm, false);
}

void seat_step(hand *holder, hand_side side, proxy_cache *cache, surroundings all,
               const hand_form *target) {
    seating *plan = &holder->grasp.seat;
    const object_state *object = object_at(all, holder->holding);
    bool caught = plan->tries == SEAT_TRIES && proxy_ignores(&holder->proxy, holder->holding);
    if (plan->tries > 0 && !caught && pick_opposed_fingers(&holder->proxy, holder->holding))
        plan->tries = 0;
    bool due = plan->tries == SEAT_TRIES ||
               (plan->tries > 0 && vec_distance(object->centre, plan->tried_at) > SEAT_STRIDE);
    bool adrift = !holder->proxy.touching && holder->grasp.loosening == 0;
    if (!due && !adrift)
        return;

    pose wish = hold_wish(holder);
    fitting fit = {holder, cache, all, *target};
    holder->proxy.pressing = false;
    if (caught)
        come_out(&fit);
    if (due) {
        take_seat(&fit, target, side);
        plan->tries = object->joint ? 0 : plan->tries - 1;
        plan->tried_at = object->centre;
    }
    if (!proxy_links_on(&holder->proxy, holder->holding))
        nestle(&fit);

    // The tracked hand goes on asking for the object where it did.
    holder->proxy.bearing_count = 0;
    holder->in_palm = pose_relative(holder->proxy.form.palm, object->pose);
    holder->in_palm.rotation = quat_unit(holder->in_palm.rotation);
    holder->slack = pose_relative(holder->target_palm, hold_palm(holder, wish));
    holder->slack.rotation = quat_unit(holder->slack.rotation);
}
