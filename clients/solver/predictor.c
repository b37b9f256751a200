#include "clients/solver/predictor.h"

#include <stdlib.h>
#include <string.h>

#include "clients/solver/reconcile.h"
#include "collision/object/riders.h"
#include "collision/serialize.h"

// Reads the counts of objects and joints, and makes room for them.
static bool fit(predictor *guess, const baked_scene *baked, transfer *from) {
    collision_world had = guess->base.all;
    collision_world shared = {.baked = baked};
    transfer_count(from, &shared.object_count, QUERY_SET_MAX_OBJECTS);
    transfer_count(from, &shared.joint_count, shared.object_count);
    if (shared.object_count < had.object_count || shared.joint_count < had.joint_count ||
        !list_lengthen(&guess->joints, shared.joint_count, sizeof(linkage)) ||
        !list_lengthen(&guess->told_list, shared.object_count, sizeof(told_object)))
        return false;
    shared.joints = guess->joints.items;
    guess->told = guess->told_list.items;
    return draft_fit(&guess->base, shared) && draft_fit(&guess->ahead, shared) &&
           draft_fit(&guess->glimpse, shared);
}

static void take_as_told(predictor *guess, object_slot slot) {
    const object_state *object = object_at(guess->base.all, slot);
    guess->told[slot - 1] = (told_object){.view = object_show(object), .solid = object->solid};
}

static bool open_parts(predictor *guess, const baked_scene *baked, proto_value objects) {
    transfer from = transfer_reading(objects.bytes, objects.size);
    if (!crowd_open(&guess->others) || !fit(guess, baked, &from))
        return false;
    transfer_objects(&from, guess->base.all);
    for (object_slot slot = 1; slot <= guess->base.all.object_count; slot++)
        take_as_told(guess, slot);
    return from.at == from.size;
}

predictor *predictor_create(const baked_scene *baked, proto_value objects, uint32_t tick_rate) {
    predictor *guess = calloc(1, sizeof *guess);
    if (!guess || !open_parts(guess, baked, objects)) {
        predictor_free(guess);
        return NULL;
    }
    guess->tick_seconds = 1.0F / (float)tick_rate;
    guess->asking = true; // That tells the server that this client predicts.
    return guess;
}

void predictor_free(predictor *guess) {
    if (!guess)
        return;
    draft_close(&guess->base);
    draft_close(&guess->ahead);
    draft_close(&guess->glimpse);
    crowd_close(&guess->others);
    buffer_free(&guess->pending);
    free(guess->joints.items);
    free(guess->told);
    free(guess);
}

static void step(predictor *guess, draft *version, const user_input *input, event_list *events) {
    crowd_apply(&guess->others, &version->all);
    draft_step(version, &guess->cache, input, events);
}

// Steps by the pending inputs up to `seq`, and returns their bytes.
static size_t play(predictor *guess, draft *version, uint32_t seq) {
    size_t at = 0;
    for (; at < guess->pending.size; at += sizeof(user_input)) {
        const user_input *input = (const user_input *)(guess->pending.bytes + at);
        if (input->seq > seq)
            break;
        event_list events;
        step(guess, version, input, &events);
    }
    return at;
}

static void replay(predictor *guess) {
    draft_copy(&guess->ahead, &guess->base);
    play(guess, &guess->ahead, UINT32_MAX);
    guess->shown = &guess->ahead;
}

static void catch_up(predictor *guess, uint32_t seq) {
    size_t done = play(guess, &guess->base, seq);
    guess->pending.size -= done;
    if (done > 0)
        memmove(guess->pending.bytes, guess->pending.bytes + done, guess->pending.size);
}

static bool hear_news(predictor *guess, const packed_receiver *receiver, const proto_state *state) {
    float seconds = (float)(state->tick - guess->tick) * guess->tick_seconds;
    guess->tick = state->tick;
    for (uint32_t i = 0; i < guess->base.all.object_count; i++)
        guess->told[i].flying = false;
    for (size_t i = 0; i < state->object_count; i++) {
        object_slot slot = object_find(guess->base.all, state->objects[i].id);
        if (!slot)
            continue;
        told_object *told = &guess->told[slot - 1];
        const object_view *now = &receiver->objects[i];
        float moved = vec_distance(told->view.pose.position, now->pose.position);
        told->flying = !now->holder && !now->jointed && moved > DRAFT_FLYING_SPEED * seconds;
        told->view = *now;
    }
    for (size_t i = 0; i < state->user_count; i++)
        if (!crowd_place(&guess->others, guess->base.all.baked, &state->users[i]))
            return false;
    return true;
}

// What `base` believes the user to hold stays with the hand, right or wrong, until a restatement
// settles both. Returns whether anything changed.
static bool place_objects(predictor *guess) {
    collision_world all = guess->base.all;
    user_id user = guess->base.user.id;
    bool changed = false;
    for (object_slot slot = 1; slot <= all.object_count; slot++) {
        object_state *object = object_at(all, slot);
        const told_object *told = &guess->told[slot - 1];
        bool solid = told->solid && (!told->flying || carrier_is_hand_of(object->carrier, user));
        if (object->holder == user ||
            (verdict_object_agrees(object, &told->view) && object->solid == solid))
            continue;
        changed = true;
        if (!pose_equal(object->pose, told->view.pose))
            object_move(all, slot, told->view.pose);
        object->holder = told->view.holder == user ? 0 : told->view.holder;
        object->hands = object->holder ? told->view.hands : 0;
        object->value = told->view.value;
        object->solid = solid;
    }
    return changed;
}

// A state says enough of the body to go on from at once. The hands wait for the restatement.
static void place_body(predictor *guess, const rig_view *told, const exact_view *exact) {
    rig *placed = &guess->base.user.rig;
    body_space space = {guess->base.all.baked, &guess->cache.rig.body, NULL, guess->base.all};
    body_place(&placed->body, &space, exact->feet);
    body_resize(&placed->body, &space, exact->height);
    placed->body.feet = exact->feet;
    placed->body.fall_speed = exact->fall_speed;
    placed->body.grounded = told->grounded;
    vec3 tracked = pose_unapply(placed->frame, placed->tracked_head);
    placed->frame = (pose){told->origin, quat_about((vec3){0, 1, 0}, told->yaw)};
    placed->tracked_head = pose_apply(placed->frame, tracked);
    placed->yaw = told->yaw;
    placed->epoch = told->epoch;
    placed->head = exact->head;
    placed->fade = told->fade;
}

static void restate(predictor *guess, proto_value restatement, prediction_verdict *verdict) {
    user_state *user = &guess->base.user;
    verdict->restated = true;
    verdict->predicted_hash = verdict_hash(user);
    // What has fallen off a hand may be too far from it to be restated.
    for (object_slot slot = 1; slot <= guess->base.all.object_count; slot++)
        if (carrier_is_hand(object_at(guess->base.all, slot)->carrier))
            passengers_seat(guess->base.all, slot, 0);
    *user = (user_state){0};
    transfer from = transfer_reading(restatement.bytes, restatement.size);
    transfer_restatement(&from, user, guess->base.all);
    verdict->failed = from.at != from.size;
    verdict->restated_hash = verdict_hash(user);
    // What was held by mistake may be too far from the real hands to have been restated.
    for (object_slot slot = 1; slot <= guess->base.all.object_count; slot++)
        if (guess->told[slot - 1].view.holder != user->id)
            object_at(guess->base.all, slot)->holder = guess->told[slot - 1].view.holder;
    guess->astray = false;
}

// Compares `base` with the state, and puts right what can be. Returns whether it changed.
static bool judge(predictor *guess, const packed_receiver *receiver, const proto_state *state,
                  prediction_verdict *verdict) {
    const draft *base = &guess->base;
    bool rig_agrees = verdict_rig_agrees(&base->user, receiver);
    bool agrees = rig_agrees && verdict_hands_agree(base, receiver, &state->body);
    bool lost_passenger = false;
    for (object_slot slot = 1; slot <= base->all.object_count; slot++) {
        const object_state *object = object_at(base->all, slot);
        const object_view *told = &guess->told[slot - 1].view;
        if (object->holder == base->user.id || told->holder == base->user.id)
            agrees &= verdict_object_agrees(object, told);
        else if (object->carrier && !carrier_is_hand(object->carrier) &&
                 object_at(base->all, carrier_slot(object->carrier))->holder == base->user.id)
            lost_passenger |= vec_distance(object->pose.position, told->pose.position) > FINE_SKIN;
    }
    verdict->corrected = !agrees && !guess->astray;
    guess->astray |= !agrees;
    if (receiver->restatement.size > 0)
        return false;
    guess->asking |= (guess->astray || lost_passenger) && receiver->rig.seq >= guess->asked_at;
    if (!rig_agrees)
        place_body(guess, &receiver->rig, &receiver->exact);
    return !rig_agrees;
}

prediction_verdict predictor_confirm(predictor *guess, const packed_receiver *receiver,
                                     const proto_state *state) {
    bool restated = receiver->restatement.size > 0;
    prediction_verdict verdict = {0};
    catch_up(guess, receiver->rig.seq);
    if (!hear_news(guess, receiver, state) || (!guess->shown && !restated))
        return (prediction_verdict){.failed = true};
    if (guess->shown)
        verdict.replayed = judge(guess, receiver, state, &verdict);
    if (restated)
        restate(guess, receiver->restatement, &verdict);
    verdict.replayed |= place_objects(guess) || restated;
    if (verdict.replayed && !verdict.failed)
        replay(guess);
    return verdict;
}

bool predictor_edit(predictor *guess, proto_value edit) {
    transfer from = transfer_reading(edit.bytes, edit.size);
    if (!fit(guess, guess->base.all.baked, &from))
        return false;
    object_slot slot = 0;
    transfer_count(&from, &slot, guess->base.all.object_count);
    if (!slot)
        return false;
    transfer_edit(&from, guess->base.all, slot);
    take_as_told(guess, slot);
    flights_end(&guess->flights, slot);
    if (guess->shown)
        replay(guess);
    return from.at == from.size;
}

bool predictor_send(predictor *guess, const user_input *input) {
    buffer_append(&guess->pending, input, sizeof *input);
    if (input->restate) {
        guess->asking = false;
        guess->asked_at = input->seq;
    }
    const proxy_cache *counts = guess->cache.hands;
    uint64_t kept[HAND_SIDES] = {counts[HAND_LEFT].links_kept, counts[HAND_RIGHT].links_kept};
    event_list events;
    step(guess, &guess->ahead, input, &events);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        guess->kept[side] = counts[side].links_kept > kept[side];
    flights_step(&guess->flights, guess->ahead.all, guess->ahead.user.hands, &events,
                 user_input_dt(input));
    guess->shown = &guess->ahead;
    return !guess->pending.failed;
}

void predictor_glimpse(predictor *guess, const user_input *input) {
    draft_copy(&guess->glimpse, &guess->ahead);
    event_list events;
    step(guess, &guess->glimpse, input, &events);
    guess->shown = &guess->glimpse;
}
