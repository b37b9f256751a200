#include "collision/user.h"

#include <stddef.h>

#include "collision/hand/hold.h"
#include "collision/hand/palm_support.h"

#define CHEST_SHARE 0.7F // Of the body's height.

enum { CACHE_LINE = 64 };

static hand_context hands_of(user_context user) {
    const rig *placed = &user.state->rig;
    capsule axis = body_capsule(&user.all.baked->walk, placed->body.feet, placed->body.height);
    return (hand_context){.all = user.all,
                          .user = user.state->id,
                          .hands = user.state->hands,
                          .caches = user.cache->hands,
                          .rig_frame = placed->frame,
                          .head = placed->head.position,
                          .shoulder = axis.b,
                          .events = user.events};
}

static void show_presence(user_context user) {
    const rig *placed = &user.state->rig;
    if (user.own)
        *user.own =
            (presence){body_capsule(&user.all.baked->walk, placed->body.feet, placed->body.height),
                       placed->head.position, body_standing_on(&placed->body)};
}

void user_start(user_context user, user_id id, bool ghost) {
    *user.state = (user_state){.id = id, .ghost = ghost};
    rig_start(&user.state->rig, &user.cache->rig, user.all, id - 1);
    show_presence(user);
}

static void prefetch(const void *start, size_t size) {
    UNROLL_IF_NATIVE(8)
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

// In a crowd, a user has left the processor's cache since their last step. Asked for together, the
// lines arrive together, and while the body is being moved.
static void prefetch_hands(user_context user, const user_input *input) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        if (input->hands[side].source == HAND_UNTRACKED)
            continue;
        prefetch(input->hands[side].joints, sizeof input->hands[side].joints);
        prefetch(&user.state->hands[side], sizeof(hand));
        prefetch(&user.cache->hands[side].statics, offsetof(grid_cache, tops) + sizeof(box_node));
    }
}

// A jump of the tracking space is no motion of the hands, whether the device sees them now or not.
static void recenter_hands(user_state *state, pose old_space) {
    for (hand *used = state->hands; used < state->hands + HAND_SIDES; used++) {
        used->tracked = false;
        used->device.form.palm = pose_compose(old_space, used->device.form.palm);
    }
}

void user_step(user_context user, const user_input *input) {
    user_state *state = user.state;
    float dt = user_input_dt(input);
    prefetch_hands(user, input);
    state->seq = input->seq;
    vec3 chest = vec_raise(state->rig.body.feet, CHEST_SHARE * state->rig.body.height);
    rig_outcome outcome = rig_step(&state->rig, &user.cache->rig, user.all, input, dt);
    if (outcome.refusal != REASON_NONE)
        event_add(
            user.events,
            (step_event){.kind = EVENT_REFUSED, .reason = outcome.refusal, .user = state->id});
    if (outcome.respawned)
        event_add(user.events, (step_event){.kind = EVENT_RESPAWN,
                                            .reason = outcome.lifted ? REASON_TRAPPED : REASON_NONE,
                                            .user = state->id});

    show_presence(user);

    hand_context hands = hands_of(user);
    if (outcome.recentered)
        recenter_hands(state, outcome.old_space);
    palm_before palms[HAND_SIDES];
    palms_begin(&hands, palms);
    hands_step(&hands, input->hands,
               outcome.jumped   ? RIG_JUMPED
               : outcome.turned ? RIG_TURNED
                                : RIG_STEADY,
               dt);
    palms_end(&hands, palms, chest);
}

void user_lose_hands(user_context user, float seconds) {
    hand_context hands = hands_of(user);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_lose(&hands, side, seconds);
        hands.hands[side].proxy.laden = false;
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
        if (user.state->hands[side].holding == slot)
            hold_release(&hands, side, reason);
    }
}

void user_place(user_context user, spawn_point place) {
    rig_place(&user.state->rig, &user.cache->rig, user.all, place);
    for (hand *used = user.state->hands; used < user.state->hands + HAND_SIDES; used++)
        used->tracked = used->placed = used->proxy.laden = false;
    show_presence(user);
}

void user_find_ground(user_context user) {
    body *walker = &user.state->rig.body;
    const body_space *space = &(body_space){user.all.baked, &user.cache->rig.body, NULL, user.all};
    float height = walker->height;
    body_place(walker, space, walker->feet);
    body_resize(walker, space, height);
    show_presence(user);
}

void user_show(const user_state *state, collision_world all, avatar_view *view) {
    view->head = state->rig.head;
    view->feet = state->rig.body.feet;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_view *shown = &view->hands[side];
        hand_show(&state->hands[side], side, state->ghost, shown);
        shown->holding = object_id_of(all, state->hands[side].holding);
    }
}

void user_show_exact(const user_state *state, exact_view *view) {
    const body *walker = &state->rig.body;
    view->feet = walker->feet;
    view->height = walker->height;
    view->fall_speed = walker->fall_speed;
    view->head = state->rig.head;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        hand_show_exact(&state->hands[side], state->ghost, &view->hands[side]);
}

rig_view user_show_rig(const user_state *state) {
    const rig *placed = &state->rig;
    return (rig_view){.seq = state->seq,
                      .epoch = placed->epoch,
                      .origin = placed->frame.position,
                      .yaw = placed->yaw,
                      .grounded = placed->body.grounded,
                      .fade = placed->fade,
                      .bump = placed->body.bump.touching};
}
