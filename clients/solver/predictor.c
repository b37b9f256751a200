#include "clients/solver/predictor.h"

#include <stdlib.h>
#include <string.h>

#include "clients/solver/parts.h"
#include "clients/solver/reconcile.h"
#include "collision/object/joint.h"
#include "collision/object/riders.h"
#include "collision/scene_change.h"

// While parts are missing, a restatement is asked for only once in this many inputs.
enum { INPUTS_BETWEEN_RESTATEMENTS = 30 };

// Reads the count of objects, and makes space for them.
static bool fit(predictor *predictor, const baked_scene *baked, serial_stream *stream) {
    collision_world shared = {.baked = baked};
    serialize_count(stream, &shared.object_count, QUERY_SET_MAX_OBJECTS);
    if (shared.object_count < predictor->base.collision.object_count ||
        !list_lengthen(&predictor->joints, shared.object_count, sizeof(object_slot)) ||
        !list_lengthen(&predictor->received_list, shared.object_count, sizeof(received_object)))
        return false;
    shared.joints = predictor->joints.items;
    predictor->received = predictor->received_list.items;
    return predicted_state_fit(&predictor->base, shared) &&
           predicted_state_fit(&predictor->ahead, shared) &&
           predicted_state_fit(&predictor->preview, shared);
}

static void list_joints(predictor *predictor) {
    collision_world *collision = &predictor->base.collision;
    collision->joint_count = joint_list(collision, predictor->joints.items);
    predictor->ahead.collision.joint_count = collision->joint_count;
    predictor->preview.collision.joint_count = collision->joint_count;
    for (uint32_t i = 0; i < collision->joint_count; i++) {
        const joint_def *joint = joint_of(collision, collision->joints[i]);
        predictor->timed |= joint->powered || joint->sprung;
    }
}

static void note_received(predictor *predictor, object_slot slot) {
    const object_state *object = object_at(&predictor->base.collision, slot);
    predictor->received[slot - 1] =
        (received_object){.view = object_show(&predictor->base.collision, slot),
                          .links = serialize_links_of(object),
                          .solid = object->solid};
}

// Returns those that it changed.
static layer_set read_layers(predictor *predictor, serial_stream *stream) {
    layer_set before = predictor->scene.baked.off;
    layer_set off = before;
    scene_change_serialize(stream, &off);
    layers_switch(&predictor->scene, off);
    return before ^ off;
}

static bool open_room(predictor *predictor, const baked_scene *baked, proto_value objects) {
    layers_open(&predictor->scene, baked);
    baked = &predictor->scene.baked;
    serial_stream stream = serial_reading(objects.bytes, objects.size);
    if (!crowd_open(&predictor->others) || !fit(predictor, baked, &stream))
        return false;
    serialize_objects(&stream, &predictor->base.collision);
    list_joints(predictor);
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++)
        note_received(predictor, slot);
    if (layers_count(baked) > 0)
        read_layers(predictor, &stream);
    return stream.at == stream.size;
}

predictor *predictor_create(const baked_scene *baked, proto_value objects, uint32_t tick_rate) {
    predictor *predictor = calloc(1, sizeof *predictor);
    if (!predictor || !open_room(predictor, baked, objects)) {
        predictor_free(predictor);
        return NULL;
    }
    predictor->pending = LIST_OF(pending_input);
    predictor->clock.tick_seconds = 1.0F / (float)tick_rate;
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
    list_free(&predictor->pending);
    free(predictor->joints.items);
    free(predictor->received);
    free(predictor);
}

bool predictor_missed(predictor *predictor) {
    bool missed = parts_take_miss();
    if (missed)
        memset(&predictor->cache, 0, sizeof predictor->cache);
    return missed;
}

static void run_to(predictor *predictor, predicted_state *state, uint32_t tick, float fraction) {
    predictor_missed(predictor);
    crowd_apply(&predictor->others, &state->collision);
    predicted_state_run(state, &predictor->cache,
                        (machine_time){tick, fraction, predictor->clock.tick_seconds});
    // Machines run all over the scene, and only the one that carries the user matters to them.
    state->missed |= predictor_missed(predictor) && state->user.rig.body.ground;
    state->unsure |= state->missed;
}

static void step(predictor *predictor, predicted_state *state, const user_input *input,
                 uint32_t tick, event_list *events) {
    state->missed = false;
    run_to(predictor, state, tick, 0);
    // The body's move is tried on a copy, since a step cannot be undone. With its cache it might
    // get further than it does in a replay, and then be seen to slip back.
    memset(&predictor->cache.rig.body, 0, sizeof predictor->cache.rig.body);
    rig trial = state->user.rig;
    rig_step(&trial, &predictor->cache.rig, &state->collision, input, user_input_dt(input));
    user_input possible = *input;
    possible.stays = predictor_missed(predictor);
    predicted_state_step(state, &predictor->cache, &possible, events);
    state->missed |= predictor_missed(predictor) || possible.stays;
    state->unsure |= state->missed;
}

// An input that is still on its way is in no tick that a state has told of.
static uint32_t tick_ahead(const predictor *predictor, const user_input *input) {
    uint32_t first = predictor->base.tick + 1;
    return input->has_tick && (int32_t)(input->tick - first) > 0 ? input->tick : first;
}

// Frames fall between ticks, so machines are shown a part of the way through the next.
static void show(predictor *predictor, predicted_state *state) {
    machine_time now = input_clock_read(&predictor->clock);
    predictor->shown = state;
    if (!predicted_state_is_running(state) || now.tick != state->tick || now.fraction == 0)
        return;
    if (state != &predictor->preview)
        predicted_state_copy(&predictor->preview, state);
    run_to(predictor, &predictor->preview, now.tick, now.fraction);
    predictor->shown = &predictor->preview;
}

static void replay(predictor *predictor) {
    predicted_state_copy(&predictor->ahead, &predictor->base);
    const pending_input *pending = predictor->pending.items;
    for (size_t i = 0; i < predictor->pending.count; i++) {
        event_list events;
        step(predictor, &predictor->ahead, &pending[i].input,
             tick_ahead(predictor, &pending[i].input), &events);
    }
    show(predictor, &predictor->ahead);
}

// Brings `base` to a state. Returns whether machines ran while an input was in another tick than it
// was predicted for.
static bool catch_up(predictor *predictor, const packed_receiver *receiver) {
    const input_timing *timing = &receiver->exact.timing;
    pending_input *pending = predictor->pending.items;
    uint32_t now = (uint32_t)receiver->tick;
    size_t done = 0;
    while (done < predictor->pending.count && pending[done].input.seq <= receiver->rig.seq)
        done++;
    bool mistimed = false;
    for (size_t i = 0; i < done; i++) {
        size_t back = done - 1 - i < TIMED_INPUTS ? done - 1 - i : TIMED_INPUTS - 1;
        uint32_t tick = now - (timing->given ? timing->ages[back] : 0);
        event_list events;
        step(predictor, &predictor->base, &pending[i].input, tick, &events);
        mistimed |= tick != pending[i].input.tick && predicted_state_is_running(&predictor->base);
    }
    run_to(predictor, &predictor->base, now, 0);
    if (done == 0)
        return false;
    if (timing->given) {
        int32_t ahead = (int32_t)(pending[done - 1].input.tick - now);
        input_clock_note(&predictor->clock, pending[done - 1].elapsed,
                         (double)receiver->tick + ahead - timing->margin);
    }
    predictor->pending.count -= done;
    memmove(pending, pending + done, predictor->pending.count * sizeof *pending);
    return mistimed;
}

static bool receive_links(predictor *predictor, proto_value links) {
    serial_stream stream = serial_reading(links.bytes, links.size);
    while (stream.at < stream.size) {
        object_slot slot = 0;
        serialize_count(&stream, &slot, predictor->base.collision.object_count);
        if (!slot)
            return false;
        serialize_links(&stream, &predictor->base.collision, slot,
                        &predictor->received[slot - 1].links);
    }
    return stream.at == stream.size;
}

static bool receive_objects_and_users(predictor *predictor, const packed_receiver *receiver,
                                      const proto_state *state) {
    float seconds = (float)(state->tick - predictor->tick) * predictor->clock.tick_seconds;
    predictor->tick = state->tick;
    for (uint32_t i = 0; i < predictor->base.collision.object_count; i++)
        predictor->received[i].flying = false;
    for (size_t i = 0; i < state->object_count; i++) {
        object_slot slot = object_find(&predictor->base.collision, state->objects[i].id);
        if (!slot)
            continue;
        received_object *received = &predictor->received[slot - 1];
        const object_view *now = &receiver->objects[i];
        float moved = vec_distance(received->view.pose.position, now->pose.position);
        received->flying =
            !now->holder && !now->jointed && !now->carrier && moved > FLYING_SPEED * seconds;
        received->view = *now;
    }
    for (size_t i = 0; i < state->user_count; i++)
        if (!crowd_place(&predictor->others, &predictor->base.collision, &state->users[i]))
            return false;
    return receive_links(predictor, receiver->links);
}

// What the user carries with others is the server's to move.
static bool is_shared(const predictor *predictor, object_slot slot) {
    return slot && user_hands_on(&predictor->base.user, slot) &&
           (predictor->received[slot - 1].view.other_count > 0 ||
            object_is_shared(object_at(&predictor->base.collision, slot)));
}

// Returns whether anything changed.
static bool place_object(predictor *predictor, object_slot slot) {
    const collision_world *collision = &predictor->base.collision;
    const user_state *user = &predictor->base.user;
    object_state *object = object_at(collision, slot);
    const received_object *received = &predictor->received[slot - 1];
    object_links had = serialize_links_of(object);
    object_links links = received->links;
    if (!links.carrier || carrier_is_hand(links.carrier))
        links.carrier = carrier_is_hand(had.carrier) ? had.carrier : 0;
    bool solid =
        received->solid && (!received->flying || carrier_is_hand_of(object->carrier, user->id));
    bool linked = serialize_links_equal(&had, &links);
    if (linked && object->solid == solid && reconcile_object_agrees(object, &received->view))
        return false;
    bool mistaken = received->view.holder == user->id && !user_hands_on(user, slot);
    object->holder = mistaken ? 0 : received->view.holder;
    object->hands = object->holder ? received->view.hands : 0;
    object->solid = solid;
    serialize_set_links(collision, slot, &links);
    if ((object->joint || object->socket) && (!linked || object->value != received->view.value))
        joint_set(collision, slot, object->joint ? received->view.value : object->value);
    else if (!object->parent && !pose_equal(object->pose, received->view.pose))
        object_move(collision, slot, received->view.pose);
    return true;
}

// What `base` believes the user to hold stays with the hand, right or wrong, until a restatement
// settles both. Returns whether anything changed.
static bool place_objects(predictor *predictor) {
    bool changed = false;
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++) {
        object_state *object = object_at(&predictor->base.collision, slot);
        if (object->holder != predictor->base.user.id || is_shared(predictor, slot)) {
            changed |= place_object(predictor, slot);
            continue;
        }
        const received_object *received = &predictor->received[slot - 1];
        changed |= object->joint && object->fastened != received->view.fastened;
        object->fastened = object->joint && received->view.fastened;
        object->unmet = received->links.flags & LINK_UNMET;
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
    if (!received->climbing)
        rig->climb = (climb){.stale_stick = rig->climb.stale_stick};
    else if (!rig->climb.mode)
        rig_hang_on(rig, &predictor->cache.rig, &predictor->base.collision);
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
        if (carrier_is_hand(object_at(&predictor->base.collision, slot)->carrier))
            rider_set_carrier(&predictor->base.collision, slot, 0);
    *user = (user_state){0};
    serial_stream stream = serial_reading(restatement.bytes, restatement.size);
    serialize_restatement(&stream, user, &predictor->base.collision);
    result->failed = stream.at != stream.size;
    result->restated_hash = reconcile_hash(user);
    // What was held by mistake may be too far from the real hands to have been restated.
    for (object_slot slot = 1; slot <= predictor->base.collision.object_count; slot++)
        if (predictor->received[slot - 1].view.holder != user->id)
            place_object(predictor, slot);
    predictor->mispredicted = predictor->base.unsure = predictor->base.missed = false;
}

// Compares `base` with the state, and puts right what can be. Returns whether it changed.
static bool compare(predictor *predictor, const packed_receiver *receiver, const proto_state *state,
                    reconcile_result *result) {
    const predicted_state *base = &predictor->base;
    bool rig_agrees = reconcile_rig_agrees(&base->user, receiver);
    bool shares = is_shared(predictor, base->user.hands[HAND_LEFT].holding) ||
                  is_shared(predictor, base->user.hands[HAND_RIGHT].holding);
    bool agrees = rig_agrees && (shares || reconcile_hands_agree(base, receiver, &state->body));
    bool lost_rider = false;
    for (object_slot slot = 1; slot <= base->collision.object_count; slot++) {
        const object_state *object = object_at(&base->collision, slot);
        const object_view *received = &predictor->received[slot - 1].view;
        if (is_shared(predictor, slot))
            continue;
        if (object->holder == base->user.id || received->holder == base->user.id)
            agrees &= reconcile_object_agrees(object, received);
        else if (object->carrier && !carrier_is_hand(object->carrier) &&
                 object_at(&base->collision, carrier_slot(object->carrier))->holder ==
                     base->user.id)
            lost_rider |= vec_distance(object->pose.position, received->pose.position) > FINE_SKIN;
    }
    predictor->mispredicted |= base->unsure;
    result->corrected = !agrees && !predictor->mispredicted;
    predictor->mispredicted |= !agrees;
    if (receiver->restatement.size > 0)
        return false;
    uint32_t due = predictor->asked_at + (base->missed ? INPUTS_BETWEEN_RESTATEMENTS : 0);
    predictor->asking |= (predictor->mispredicted || lost_rider) && receiver->rig.seq >= due;
    if (!rig_agrees)
        place_body(predictor, &receiver->rig, &receiver->exact);
    return !rig_agrees;
}

reconcile_result predictor_confirm(predictor *predictor, const packed_receiver *receiver,
                                   const proto_state *state) {
    bool restated = receiver->restatement.size > 0;
    reconcile_result result = {0};
    if (!predictor->shown) {
        predictor->base.tick = (uint32_t)state->tick;
        input_clock_start(&predictor->clock, state->tick);
    }
    bool mistimed = predictor->shown && catch_up(predictor, receiver);
    if (!receive_objects_and_users(predictor, receiver, state) || (!predictor->shown && !restated))
        return (reconcile_result){.failed = true};
    result.following = predictor->base.unsure || predictor->ahead.unsure;
    if (predictor->shown)
        result.replayed = compare(predictor, receiver, state, &result);
    if (restated)
        restate(predictor, receiver->restatement, &result);
    // With no inputs on their way, machines have only the states to go on by.
    bool overtaken = (int32_t)(predictor->base.tick - predictor->ahead.tick) > 0 &&
                     (predicted_state_is_running(&predictor->base) ||
                      predicted_state_is_running(&predictor->ahead));
    result.replayed |=
        place_objects(predictor) || restated || mistimed || overtaken || result.following;
    if (result.replayed && !result.failed)
        replay(predictor);
    return result;
}

static bool edit_layers(predictor *predictor, serial_stream *stream) {
    predicted_state *base = &predictor->base;
    if (layers_count(base->collision.baked) == 0)
        return false;
    layer_set changed = read_layers(predictor, stream);
    if (predictor->shown) {
        scene_change_notice((user_context){.state = &base->user,
                                           .cache = &predictor->cache,
                                           .collision = base->collision},
                            changed);
        base->unsure |= predictor_missed(predictor);
        replay(predictor);
    }
    return stream->at == stream->size;
}

// `base` is some ticks behind an edit. A machine that it knows must not leap ahead of its riders,
// and the next state tells what that has been ordered to do.
bool predictor_edit(predictor *predictor, proto_value edit) {
    serial_stream stream = serial_reading(edit.bytes, edit.size);
    if (!fit(predictor, predictor->base.collision.baked, &stream))
        return false;
    serial_stream of_layers = stream;
    object_slot slot = 0;
    serialize_count(&of_layers, &slot, QUERY_SET_MAX_OBJECTS);
    if (!slot)
        return edit_layers(predictor, &of_layers);
    collision_world edited = predictor->preview.collision;
    predicted_state_copy(&predictor->preview, &predictor->base);
    serial_stream again = stream;
    serialize_edit(&stream, &edited, &slot);
    if (stream.at != stream.size)
        return false;
    object_state *object = object_at(&predictor->base.collision, slot);
    const object_state *after = object_at(&edited, slot);
    if (object->id == after->id && object->joint && joint_of(&edited, slot)->powered) {
        object->locked = after->locked;
    } else {
        serialize_edit(&again, &predictor->base.collision, &slot);
        note_received(predictor, slot);
        ballistics_end(&predictor->ballistics, slot);
    }
    list_joints(predictor);
    if (predictor->shown)
        replay(predictor);
    return true;
}

// The server takes inputs in order, so their ticks never go back.
void predictor_stamp(predictor *predictor, user_input *input) {
    input->has_tick = predictor->timed;
    input_clock_advance(&predictor->clock, user_input_dt(input),
                        predicted_state_is_running(&predictor->ahead));
    input->tick = input_clock_read(&predictor->clock).tick;
    if ((int32_t)(input->tick - predictor->ahead.tick) < 0)
        input->tick = predictor->ahead.tick;
}

bool predictor_send(predictor *predictor, const user_input *input) {
    if (!list_push(&predictor->pending, &(pending_input){*input, predictor->clock.elapsed}))
        return false;
    if (input->restate) {
        predictor->asking = false;
        predictor->asked_at = input->seq;
    }
    predictor_missed(predictor);
    const proxy_cache *counts = predictor->cache.hands;
    uint64_t kept[HAND_SIDES] = {counts[HAND_LEFT].links_kept, counts[HAND_RIGHT].links_kept};
    event_list events;
    step(predictor, &predictor->ahead, input, tick_ahead(predictor, input), &events);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        predictor->kept[side] = counts[side].links_kept > kept[side];
    ballistics_step(&predictor->ballistics, &predictor->ahead.collision,
                    predictor->ahead.user.hands, &events, user_input_dt(input));
    show(predictor, &predictor->ahead);
    return true;
}

void predictor_preview(predictor *predictor, const user_input *input) {
    predicted_state_copy(&predictor->preview, &predictor->ahead);
    event_list events;
    step(predictor, &predictor->preview, input, predictor->ahead.tick, &events);
    show(predictor, &predictor->preview);
}
