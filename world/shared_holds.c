#include "world/shared_holds.h"

#include "collision/object/object_sweep.h"
#include "collision/object/slide.h"
#include "collision/object/socket.h"
#include "collision/object/weight.h"
#include "world/dynamics/riding.h"

// Of a critically damped spring, in radians a second. The object trails its hands by 0.1 s.
#define STIFFNESS 20.0F
#define LEAST_LEVER 0.1F // Hands that are nearer together than this turn it only slowly.

enum { MOST_HANDS = HAND_SIDES * OBJECT_MOST_HOLDERS };

void shared_holds_show(const world *world, object_slot slot, object_view *view) {
    if (!object_is_shared(object_at(&world->objects.collision, slot)))
        return;
    for (size_t i = 0; i < world->users.count && view->other_count < OBJECT_MOST_HOLDERS - 1; i++) {
        const user_state *user = &users_at(world, i)->user->state;
        if (user->id != view->holder && user_hands_on(user, slot))
            view->others[view->other_count++] =
                (object_holder){user->id, user_hands_on(user, slot)};
    }
}

typedef struct {
    hand *items[MOST_HANDS];
    int count;
} hand_list;

static void list_hands(const world *world, object_slot slot, hand_list *found) {
    found->count = 0;
    for (size_t i = 0; i < world->users.count; i++) {
        hand *hands = users_at(world, i)->user->state.hands;
        for (hand *each = hands; each < hands + HAND_SIDES && found->count < MOST_HANDS; each++)
            if (each->holding == slot)
                found->items[found->count++] = each;
    }
}

// One step of the least-squares fit of the grips to where the hands want them. Wrists have no say,
// so a beam between two hands does not roll. Sets the middle of the grips, in the object's frame.
static pose fit(const hand_list *hands, pose now, vec3 *middle) {
    float share = 1 / (float)hands->count;
    vec3 wanted[MOST_HANDS];
    vec3 goal = *middle = (vec3){0, 0, 0};
    for (int i = 0; i < hands->count; i++) {
        wanted[i] = pose_apply(hold_goal(hands->items[i]), hands->items[i]->grip);
        goal = vec_mad(goal, wanted[i], share);
        *middle = vec_mad(*middle, hands->items[i]->grip, share);
    }
    vec3 torque = {0, 0, 0};
    float inertia = LEAST_LEVER * LEAST_LEVER;
    for (int i = 0; i < hands->count; i++) {
        vec3 lever = quat_rotate(now.rotation, vec_sub(hands->items[i]->grip, *middle));
        vec3 line = vec_sub(wanted[i], goal);
        torque = vec_add(torque, vec_cross(lever, line));
        inertia += vec_length(lever) * max_f(vec_length(lever), vec_length(line));
    }
    quat turn = quat_about(vec_unit(torque, (vec3){0, 1, 0}), vec_length(torque) / inertia);
    quat rotation = quat_unit(quat_mul(turn, now.rotation));
    return (pose){vec_sub(goal, quat_rotate(rotation, *middle)), rotation};
}

// By the implicit step, which is stable at any tick rate.
static vec3 sprung(vec3 velocity, vec3 error, float dt) {
    float damping = 1 + STIFFNESS * dt;
    return vec_scale(vec_mad(velocity, error, STIFFNESS * STIFFNESS * dt), 1 / (damping * damping));
}

static pose approach(const object_state *object, pose goal, vec3 middle, float dt) {
    vec3 at = pose_apply(object->pose, middle);
    vec3 velocity = sprung(object->velocity, vec_sub(pose_apply(goal, middle), at), dt);
    vec3 spin = sprung(object->spin, rotation_vector(object->pose.rotation, goal.rotation), dt);
    quat rotation = quat_unit(quat_mul(
        quat_about(vec_unit(spin, (vec3){0, 1, 0}), vec_length(spin) * dt), object->pose.rotation));
    return (pose){vec_sub(vec_mad(at, velocity, dt), quat_rotate(rotation, middle)), rotation};
}

static pose sweep(world *world, object_slot slot, const hand_list *hands, pose to) {
    collision_world collision = world->objects.collision;
    pose from = object_at(&collision, slot)->pose;
    capsule links[MOST_HANDS * HAND_JOINTS];
    mover mover = mover_of_object(&collision, slot);
    mover.links = links;
    for (int i = 0; i < hands->count; i++) {
        hand_form form = hands->items[i]->proxy.form;
        form.palm = hold_palm(hands->items[i], POSE_IDENTITY);
        form_links(&form, links + mover.link_count);
        mover.link_count += HAND_JOINTS;
        mover.radius =
            max_f(mover.radius, vec_distance(form.palm.position, mover.centre) + 2 * HAND_SPAN);
    }
    query_set near;
    query_set_gather(&near, &collision, pose_apply(from, mover.centre),
                     slide_range(&mover, from, to), &world->machine_cache);
    query_set_remove_parts(&near, slot);
    stop_list stops;
    stops.count = 0;
    return slide(&mover, &near, from, to, &stops);
}

static void carry(world *world, object_slot slot, float dt) {
    collision_world collision = world->objects.collision;
    object_state *object = object_at(&collision, slot);
    hand_list hands;
    list_hands(world, slot, &hands);
    if (hands.count == 0)
        return;
    pose from = object->pose;
    vec3 middle;
    pose to = fit(&hands, from, &middle);
    bool dragged = weight_is_too_much(&collision, slot);
    to = approach(object, dragged ? to : socket_guide(&collision, slot, to, &(object_slot){0}),
                  middle, dt);
    if (dragged)
        to =
            weight_drag(&collision, slot, vec_sub(pose_apply(to, middle), pose_apply(from, middle)),
                        to.rotation, dt, &world->machine_cache);
    to = sweep(world, slot, &hands, to);
    object_move(&collision, slot, to);
    object->velocity = vec_scale(vec_sub(pose_apply(to, middle), pose_apply(from, middle)), 1 / dt);
    object->spin = vec_scale(rotation_vector(from.rotation, to.rotation), 1 / dt);
    if (object->overlap != OVERLAP_NONE) {
        overlap now = object_overlap(&collision, slot, to, &world->machine_cache);
        object->overlap = now < object->overlap ? now : object->overlap;
    }
    for (int i = 0; i < hands.count; i++)
        hands.items[i]->proxy.form.palm = hold_palm(hands.items[i], to);
    objects_mark_changed(&world->objects, slot);
    riding_follow(world->objects.dynamics, slot, (vec3){0, 0, 0}, dt);
}

void shared_holds_step(world *world, float seconds) {
    if (!world->may_share || seconds < 1e-4F)
        return;
    world->may_share = false;
    for (object_slot slot = 1; slot <= world->objects.collision.object_count; slot++) {
        if (!object_is_shared(object_at(&world->objects.collision, slot)))
            continue;
        world->may_share = true;
        carry(world, slot, min_f(seconds, INPUT_MAX_DT));
    }
}
