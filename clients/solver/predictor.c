#include "clients/solver/predictor.h"

#include <stdlib.h>
#include <string.h>

#include "clients/solver/reconcile.h"
#include "collision/object/riders.h"
#include "collision/serialize.h"

// Reads the counts of objects and joints, and makes space for them.
static bool fit(predictor *predictor, const baked_scene *baked, serial_stream *stream) {
    collision_world had = predictor->base.collision;
    collision_world shared = {.baked = baked};
    serialize_count(stream, &shared.object_count, QUERY_SET_MAX_OBJECTS);
    serialize_count(stream, &shared.joint_count, shared.object_count);
    if (shared.object_count < had.object_count || shared.joint_count < had.joint_count ||
        !list_lengthen(&predictor->joints, shared.joint_count, sizeof(joint_def)) ||
        !list_lengthen(&predictor->received_list, shared.object_count, sizeof(received_object)))
        return false;
    shared.joints = predictor->joints.items;
    predictor->received = predictor->received_list.items;
    return predicted_state_fit(&predictor->base, shared) &&
           predicted_state_fit(&predictor->ahead, shared) &&
           predicted_state_fit(&predictor->preview, shared);
}

static void note_received(predictor *predictor, object_slot slot) {
    const object_state *object = object_at(predictor->base.collision, slot);
    predictor->received[slot - 1] =
        (received_object){.view = object_show(object), .solid = object->solid};
}

static bool open_parts(predictor *predictor, const baked_scene *baked, proto_value objects) {
    serial_stream stream = serial_reading(objects.bytes, objects.size);
    if (!crowd_open(&predictor->others) || !fit(predictor, baked, &stream))
        return false;
    serialize_objects(&stream, predictor->base.collision);
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++)
        note_received(predictor, slot);
    return stream.at == stream.size;
}

predictor *predictor_create(const baked_scene *baked, proto_value objects, uint32_t tick_rate) {
    predictor *predictor = calloc(1, sizeof *predictor);
    if (!predictor || !open_parts(predictor, baked, objects)) {
        predictor_free(predictor);
        return NULL;
    }
    predictor->tick_seconds = 1.0F / (float)tick_rate;
    predictor->asking = true; // That tells the server that this client predicts.
    return predictor;
}

void predictor_free(predictor *predictor) {
    if (!predictor)
        return;
    predicted_state_close(&predictor->base);
    predicted_state_close(&predictor->ahead);
    predicted_state_close(&predictor->preview);
    crowd_close(&predictor->others);
    buffer_free(&predictor->pending);
    free(predictor->joints.items);
    free(predictor->received);
    free(predictor);
}

static void step(predictor *predictor, predicted_state *state, const user_input *input,
                 event_list *events) {
    crowd_apply(&predictor->others, &state->collision);
    predicted_state_step(state, &predictor->cache, input, events);
}

// Steps by the pending inputs up to `seq`, and returns their bytes.
static size_t step_pending(predictor *predictor, predicted_state *state, uint32_t seq) {
    size_t at = 0;
    for (; at < predictor->pending.size; at += sizeof(user_input)) {
        const user_input *input = (const user_input *)(predictor->pending.bytes + at);
        if (input->seq > seq)
            break;
        event_list events;
        step(predictor, state, input, &events);
    }
    return at;
}

static void replay(predictor *predictor) {
    predicted_state_copy(&predictor->ahead, &predictor->base);
    step_pending(predictor, &predictor->ahead, UINT32_MAX);
    predictor->shown = &predictor->ahead;
}

static void catch_up(predictor *predictor, uint32_t seq) {
    size_t done = step_pending(predictor, &predictor->base, seq);
    predictor->pending.size -= done;
    if (done > 0)
        memmove(predictor->pending.bytes, predictor->pending.bytes + done, predictor->pending.size);
}

static bool receive_objects_and_users(predictor *predictor, const packed_receiver *receiver,
                                      const proto_state *state) {
    float seconds = (float)(state->tick - predictor->tick) * predictor->tick_seconds;
    predictor->tick = state->tick;
    for (uint32_t i = 0; i < predictor->base.collision.object_count; i++)
        predictor->received[i].flying = false;
    for (size_t i = 0; i < state->object_count; i++) {
        object_slot slot = object_find(predictor->base.collision, state->objects[i].id);
        if (!slot)
            continue;
        received_object *received = &predictor->received[slot - 1];
        const object_view *now = &receiver->objects[i];
        float moved = vec_distance(received->view.pose.position, now->pose.position);
        received->flying = !now->holder && !now->jointed && moved > FLYING_SPEED * seconds;
        received->view = *now;
    }
    for (size_t i = 0; i < state->user_count; i++)
        if (!crowd_place(&predictor->others, predictor->base.collision.baked, &state->users[i]))
            return false;
    return true;
}

// What `base` believes the user to hold stays with the hand, right or wrong, until a restatement
// settles both. Returns whether anything changed.
static bool place_objects(predictor *predictor) {
    collision_world collision = predictor->base.collision;
    user_id user = predictor->base.user.id;
    bool changed = false;
    for (object_slot slot = 1; slot <= collision.object_count; slot++) {
        object_state *object = object_at(collision, slot);
        const received_object *received = &predictor->received[slot - 1];
        bool solid =
            received->solid && (!received->flying || carrier_is_hand_of(object->carrier, user));
        if (object->holder == user ||
            (reconcile_object_agrees(object, &received->view) && object->solid == solid))
            continue;
        changed = true;
        if (!pose_equal(object->pose, received->view.pose))
            object_move(collision, slot, received->view.pose);
        object->holder = received->view.holder == user ? 0 : received->view.holder;
        object->hands = object->holder ? received->view.hands : 0;
        object->value = received->view.value;
        object->solid = solid;
    }
    return changed;
}

// A state says enough of the body to go on from at once. The hands wait for the restatement.
static void place_body(predictor *predictor, const rig_view *received, const exact_view *exact) {
    rig *rig = &predictor->base.user.rig;
    body_space space = {predictor->base.collision.baked, &predictor->cache.rig.body, NULL,
                        predictor->base.collision};
    body_place(&rig->body, &space, exact->feet);
    body_resize(&rig->body, &space, exact->height);
    rig->body.feet = exact->feet;
    rig->body.fall_speed = exact->fall_speed;
    rig->body.grounded = received->grounded;
    vec3 tracked = pose_unapply(rig->frame, rig->tracked_head);
    rig->frame = (pose){received->origin, quat_about((vec3){0, 1, 0}, received->yaw)};
    rig->tracked_head = pose_apply(rig->frame, tracked);
    rig->yaw = received->yaw;
    rig->epoch = received->epoch;
    rig->head = exact->head;
    rig->fade = received->fade;
}

static void restate(predictor *predictor, proto_value restatement, reconcile_result *result) {
    user_state *user = &predictor->base.user;
    result->restated = true;
    result->predicted_hash = reconcile_hash(user);
    // What has fallen off a hand may be too far from it to be restated.
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++)
        if (carrier_is_hand(object_at(predictor->base.collision, slot)->carrier))
            rider_set_carrier(predictor->base.collision, slot, 0);
    *user = (user_state){0};
    serial_stream stream = serial_reading(restatement.bytes, restatement.size);
    serialize_restatement(&stream, user, predictor->base.collision);
    result->failed = stream.at != stream.size;
    result->restated_hash = reconcile_hash(user);
    // What was held by mistake may be too far from the real hands to have been restated.
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++)
        if (predictor->received[slot - 1].view.holder != user->id)
            object_at(predictor->base.collision, slot)->holder =
                predictor->received[slot - 1].view.holder;
    predictor->mispredicted = false;
}

// Compares `base` with the state, and puts right what can be. Returns whether it changed.
static bool compare(predictor *predictor, const packed_receiver *receiver, const proto_state *state,
                    reconcile_result *result) {
    const predicted_state *base = &predictor->base;
    bool rig_agrees = reconcile_rig_agrees(&base->user, receiver);
    bool agrees = rig_agrees && reconcile_hands_agree(base, receiver, &state->body);
    bool lost_rider = false;
    for (object_slot slot = 1; slot <= base->collision.object_count; slot++) {
        const object_state *object = object_at(base->collision, slot);
        const object_view *received = &predictor->received[slot - 1].view;
        if (object->holder == base->user.id || received->holder == base->user.id)
            agrees &= reconcile_object_agrees(object, received);
        else if (object->carrier && !carrier_is_hand(object->carrier) &&
                 object_at(base->collision, carrier_slot(object->carrier))->holder == base->user.id)
            lost_rider |= vec_distance(object->pose.position, received->pose.position) > FINE_SKIN;
    }
    result->corrected = !agrees && !predictor->mispredicted;
    predictor->mispredicted |= !agrees;
    if (receiver->restatement.size > 0)
        return false;
    predictor->asking |=
        (predictor->mispredicted || lost_rider) && receiver->rig.seq >= predictor->asked_at;
    if (!rig_agrees)
        place_body(predictor, &receiver->rig, &receiver->exact);
    return !rig_agrees;
}

reconcile_result predictor_confirm(predictor *predictor, const packed_receiver *receiver,
                                   const proto_state *state) {
    bool restated = receiver->restatement.size > 0;
    reconcile_result result = {0};
    catch_up(predictor, receiver->rig.seq);
    if (!receive_objects_and_users(predictor, receiver, state) || (!predictor->shown && !restated))
        return (reconcile_result){.failed = true};
    if (predictor->shown)
        result.replayed = compare(predictor, receiver, state, &result);
    if (restated)
        restate(predictor, receiver->restatement, &result);
    result.replayed |= place_objects(predictor) || restated;
    if (result.replayed && !result.failed)
        replay(predictor);
    return result;
}

bool predictor_edit(predictor *predictor, proto_value edit) {
    serial_stream stream = serial_reading(edit.bytes, edit.size);
    if (!fit(predictor, predictor->base.collision.baked, &stream))
        return false;
    object_slot slot = 0;
    serialize_count(&stream, &slot, predictor->base.collision.object_count);
    if (!slot)
        return false;
    serialize_edit(&stream, predictor->base.collision, slot);
    note_received(predictor, slot);
    ballistics_end(&predictor->ballistics, slot);
    if (predictor->shown)
        replay(predictor);
    return stream.at == stream.size;
}

bool predictor_send(predictor *predictor, const user_input *input) {
    buffer_append(&predictor->pending, input, sizeof *input);
    if (input->restate) {
        predictor->asking = false;
        predictor->asked_at = input->seq;
    }
    const proxy_cache *counts = predictor->cache.hands;
    uint64_t kept[HAND_SIDES] = {counts[HAND_LEFT].links_kept, counts[HAND_RIGHT].links_kept};
    event_list events;
    step(predictor, &predictor->ahead, input, &events);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        predictor->kept[side] = counts[side].links_kept > kept[side];
    ballistics_step(&predictor->ballistics, predictor->ahead.collision, predictor->ahead.user.hands,
                    &events, user_input_dt(input));
    predictor->shown = &predictor->ahead;
    return !predictor->pending.failed;
}

void predictor_preview(predictor *predictor, const user_input *input) {
    predicted_state_copy(&predictor->preview, &predictor->ahead);
    event_list events;
    step(predictor, &predictor->preview, input, &events);
    predictor->shown = &predictor->preview;
}
