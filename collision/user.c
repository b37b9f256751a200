#include "collision/user.h"

#include <stddef.h>

#include "base/prefetch.h"
#include "collision/hand/handhold.h"
#include "collision/hand/hold.h"
#include "collision/hand/palm_support.h"
#include "collision/object/climbable.h"
#include "collision/object/riders.h"

#define CHEST_SHARE 0.7F // Of the body's height.

static hand_context hands_of(user_context user) {
    const rig *rig = &user.state->rig;
    capsule axis = body_capsule(&user.collision.baked->walk, rig->body.feet, rig->body.height);
    return (hand_context){.collision = user.collision,
                          .user = user.state->id,
                          .hands = user.state->hands,
                          .caches = user.cache->hands,
                          .rig_frame = rig->frame,
                          .head = rig->head.position,
                          .shoulder = axis.b,
                          .events = user.events};
}

void user_update_collider(user_context user) {
    const rig *rig = &user.state->rig;
    if (user.own)
        *user.own = (user_collider){
            body_capsule(&user.collision.baked->walk, rig->body.feet, rig->body.height),
            rig->head.position, rig->body.ground};
}

void user_start(user_context user, user_id id, bool ghost) {
    *user.state = (user_state){.id = id, .ghost = ghost};
    rig_start(&user.state->rig, &user.cache->rig, &user.collision, id - 1);
    user_update_collider(user);
}

#define PREFETCH_FIELDS(own, first, last)                                                          \
    prefetch((own) + offsetof(hand, first), offsetof(hand, last) - offsetof(hand, first) + 1)

// They arrive while the body is being moved.
static void prefetch_hands(user_context user, const user_input *input) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        if (input->hands[side].source == HAND_UNTRACKED)
            continue;
        prefetch(input->hands[side].joints, sizeof input->hands[side].joints);
        // All but what only a hand that touches or holds something reads.
        const char *own = (const char *)&user.state->hands[side];
        PREFETCH_FIELDS(own, tracked, tracker.history);
        PREFETCH_FIELDS(own, tracker.history.newest, proxy.contacts);
        PREFETCH_FIELDS(own, proxy.bearing_count, grasp.smoothing.palm_mean);
        PREFETCH_FIELDS(own, grasp.gripping, grasp.fit);
        PREFETCH_FIELDS(own, grasp.press, recovery.object_path.points);
        PREFETCH_FIELDS(own, engagement, push.speed);
        prefetch(&user.cache->hands[side].statics, offsetof(grid_cache, tops) + sizeof(box_node));
    }
}

// A jump of the tracking space is no motion of the hands, whether the device sees them now or not.
static void recenter_hands(user_state *state, pose old_space) {
    for (hand *hand = state->hands; hand < state->hands + HAND_SIDES; hand++) {
        hand->tracked = false;
        hand->tracker.form.palm = pose_compose(old_space, hand->tracker.form.palm);
    }
}

// What is let go on a lift falls, or flies, as it would if the lift stood still.
static void leave_to_ground(user_context user) {
    object_slot ground = user.state->rig.body.ground;
    const event_list *events = user.events;
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const object_state *object =
            event->kind == EVENT_RELEASE ? object_at(&user.collision, event->slot) : NULL;
        if (object && object_is_free(object) && !object->carrier &&
            assembly_is_driven(&user.collision, ground) &&
            !assembly_has(&user.collision, event->slot, ground))
            rider_set_carrier(&user.collision, event->slot, carrier_of_object(ground));
    }
}

// The hands decide when they take hold of a ladder and let go, but for when the rig has left it.
static void leave_handholds(user_state *state) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (state->hands[side].handhold.held && !state->rig.climb.hands[side].held)
            handhold_release(&state->hands[side]);
}

static void follow_handholds(user_context user, const user_input *input) {
    rig *rig = &user.state->rig;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const handhold *hold = &user.state->hands[side].handhold;
        if (hold->held == rig->climb.hands[side].held &&
            hold->object == rig->climb.hands[side].object)
            continue;
        if (hold->held)
            rig_take_hold(rig, &user.cache->rig, &user.collision, side, hold->object,
                          &input->hands[side]);
        else
            climb_let_go(&rig->climb, side);
        user_update_collider(user);
    }
}

void user_step(user_context user, const user_input *input) {
    user_state *state = user.state;
    float dt = user_input_dt(input);
    if (!VEC_IS_SIMD) // WebAssembly has no such instruction.
        prefetch_hands(user, input);
    state->seq = input->seq;
    vec3 chest = vec_raise(state->rig.body.feet, CHEST_SHARE * state->rig.body.height);
    rig_outcome outcome = rig_step(&state->rig, &user.cache->rig, &user.collision, input, dt);
    if (outcome.refusal != REASON_NONE)
        event_add(
            user.events,
            (step_event){.kind = EVENT_REFUSED, .reason = outcome.refusal, .user = state->id});
    if (outcome.respawned)
        event_add(user.events, (step_event){.kind = EVENT_RESPAWN,
                                            .reason = outcome.lifted ? REASON_TRAPPED : REASON_NONE,
                                            .user = state->id});

    user_update_collider(user);

    leave_handholds(state);
    hand_context hands = hands_of(user);
    if (outcome.recentered)
        recenter_hands(state, outcome.old_space);
    palm_before palms[HAND_SIDES];
    palm_begin_step(&hands, palms);
    hands_step(&hands, input->hands,
               outcome.jumped   ? RIG_JUMPED
               : outcome.turned ? RIG_TURNED
                                : RIG_STEADY,
               dt);
    palm_end_step(&hands, palms, chest);
    follow_handholds(user, input);
    leave_to_ground(user);
    // They may have pulled off the very part that they stand on.
    object_slot ground = state->rig.body.ground;
    if (ground && user.events->count > 0 && !assembly_is_anchored(&user.collision, ground))
        user_find_ground(user);
}

void user_lose_hands(user_context user, float seconds) {
    hand_context hands = hands_of(user);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_lose(&hands, side, seconds);
        hands.hands[side].proxy.has_riders = false;
    }
}

void user_claim(user_context user) {
    hand_context hands = hands_of(user);
    hold_claim(&hands, HAND_LEFT);
    hold_claim(&hands, HAND_RIGHT);
}

void user_release(user_context user, event_reason reason) {
    hand_context hands = hands_of(user);
    hold_release(&hands, HAND_LEFT, reason);
    hold_release(&hands, HAND_RIGHT, reason);
}

void user_drop(user_context user, object_slot slot, event_reason reason) {
    hand_context hands = hands_of(user);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        if (user.state->hands[side].holding == slot || user.state->hands[side].part == slot)
            hold_release(&hands, side, reason);
    }
}

void user_place(user_context user, spawn_point spawn) {
    rig_place(&user.state->rig, &user.cache->rig, &user.collision, spawn);
    for (hand *hand = user.state->hands; hand < user.state->hands + HAND_SIDES; hand++)
        hand->tracked = hand->placed = hand->proxy.has_riders = false;
    leave_handholds(user.state);
    user_update_collider(user);
}

void user_find_ground(user_context user) {
    body *body = &user.state->rig.body;
    const body_space *space =
        &(body_space){user.collision.baked, &user.cache->rig.body, NULL, user.collision};
    float height = body->height;
    body_place(body, space, body->feet);
    body_resize(body, space, height);
    if (object_is_climbable(&user.collision, user.state->rig.climb.object))
        body->ground = user.state->rig.climb.object;
    user_update_collider(user);
}

void user_show(const user_state *state, const collision_world *collision, avatar_view *view) {
    view->head = state->rig.head;
    view->feet = state->rig.body.feet;
    view->ground = object_id_of(collision, state->rig.body.ground);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_view *shown = &view->hands[side];
        hand_show(&state->hands[side], side, state->ghost, shown);
        shown->holding = object_id_of(collision, state->hands[side].holding);
    }
}

void user_show_exact(const user_state *state, exact_view *view) {
    const body *body = &state->rig.body;
    view->feet = body->feet;
    view->height = body->height;
    view->fall_speed = body->fall_speed;
    view->timing = (input_timing){0};
    view->head = state->rig.head;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        hand_show_exact(&state->hands[side], state->ghost, &view->hands[side]);
}

rig_view user_show_rig(const user_state *state) {
    const rig *rig = &state->rig;
    return (rig_view){.seq = state->seq,
                      .epoch = rig->epoch,
                      .origin = rig->frame.position,
                      .yaw = rig->yaw,
                      .grounded = rig->body.grounded,
                      .climbing = rig->climb.mode != CLIMB_NONE,
                      .fade = rig->fade,
                      .bump = rig->body.bump.touching};
}

object_view object_show(const collision_world *collision, object_slot slot) {
    const object_state *state = object_at(collision, slot);
    object_slot carrier = state->parent;
    if (!carrier && !state->holder && !carrier_is_hand(state->carrier))
        carrier = carrier_slot(state->carrier);
    const joint_def *joint = &object_model_of(collision, slot)->joint;
    float target = state->drive.ordered ? state->drive.next_goal : state->drive.goal;
    return (object_view){.pose = state->pose,
                         .holder = state->holder,
                         .hands = state->hands,
                         .jointed = state->joint,
                         .value = state->value,
                         .socket = state->socket,
                         .id = state->id,
                         .locked = state->locked,
                         .fastened = state->fastened,
                         .carrier = object_id_of(collision, carrier),
                         .running = state->joint && joint->powered && target != state->value,
                         .target = target};
}
