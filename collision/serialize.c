#include "collision/serialize.h"

#include "collision/object/riders.h"

// What is around a hand changes within this distance while a restatement is on its way.
#define AROUND_HAND 0.5F

_Static_assert(sizeof(user_state) - HAND_SIDES * (sizeof(grasp) + sizeof(recovery)) == 6944,
               "a new field needs its place here, and a new format");
_Static_assert(sizeof(object_state) == 140, "a new field needs its place in this file");
_Static_assert(sizeof(user_state) + SERIALIZE_MOST_OBJECTS * sizeof(object_state) + 512 <
                   SERIALIZE_MOST_BYTES,
               "flags are widened to words, but nothing else grows");

static void copy(serial_stream *stream, void *field, size_t size) {
    stream->at += size;
    if (stream->at > stream->size)
        return;
    uint8_t *bytes = stream->bytes + stream->at - size;
    __builtin_memcpy(stream->reading ? field : bytes, stream->reading ? bytes : field, size);
}

// For a field that is made of 32-bit numbers alone.
#define WORDS(field) copy(stream, &(field), sizeof(field))

static void flag(serial_stream *stream, bool *field) {
    uint32_t word = *field;
    WORDS(word);
    if (stream->reading)
        *field = word != 0;
}

void serialize_count(serial_stream *stream, uint32_t *count, uint32_t most) {
    uint32_t word = *count;
    WORDS(word);
    if (stream->reading && word > most)
        stream->at = stream->size + 1;
    else if (stream->reading)
        *count = word;
}

static void copy_body(serial_stream *stream, body *body) {
    WORDS(body->feet);
    WORDS(body->height);
    WORDS(body->fall_speed);
    flag(stream, &body->grounded);
    WORDS(body->bump.touching);
    for (bump_segment segment = 0; segment < BUMP_SEGMENTS; segment++) {
        contact *met = &body->bump.hits[segment];
        if (!bump_touches(&body->bump, segment))
            continue;
        WORDS(met->object);
        WORDS(met->hit.distance);
        WORDS(met->hit.point);
        WORDS(met->hit.normal);
        WORDS(met->hit.triangle);
    }
}

static void copy_rig(serial_stream *stream, rig *rig) {
    copy_body(stream, &rig->body);
    WORDS(rig->frame);
    WORDS(rig->yaw);
    WORDS(rig->epoch);
    WORDS(rig->spawn);
    flag(stream, &rig->anchored);
    WORDS(rig->tracked_head);
    WORDS(rig->head);
    WORDS(rig->fade);
    WORDS(rig->teleport_wait);
    if (!stream->first_format)
        WORDS(rig->raised);
    WORDS(rig->unstuck.start);
    flag(stream, &rig->unstuck.cut_off);
    flag(stream, &rig->unstuck.has_last_free);
    WORDS(rig->unstuck.last_free);
    WORDS(rig->unstuck.blocked);
    WORDS(rig->unstuck.calm);
}

static void copy_tracker(serial_stream *stream, tracker *tracker) {
    WORDS(tracker->form);
    WORDS(tracker->velocity);
    WORDS(tracker->spin);
    WORDS(tracker->pace);
    flag(stream, &tracker->has_radii);
    pose_history *history = &tracker->history;
    serialize_count(stream, (uint32_t *)&history->newest, HISTORY_SAMPLES - 1);
    serialize_count(stream, (uint32_t *)&history->count, HISTORY_SAMPLES);
    WORDS(history->unsampled);
    for (int age = 0; age < history->count; age++)
        WORDS(history->samples[(history->newest + HISTORY_SAMPLES - age) % HISTORY_SAMPLES]);
}

static void copy_proxy(serial_stream *stream, proxy *proxy) {
    WORDS(proxy->form);
    WORDS(proxy->touching);
    for (int link = 0; link < HAND_JOINTS; link++)
        if (proxy->touching >> link & 1)
            WORDS(proxy->contacts[link]);
    WORDS(proxy->blocked);
    serialize_count(stream, (uint32_t *)&proxy->bearing_count, PROXY_MAX_BEARINGS);
    for (int i = 0; i < proxy->bearing_count; i++)
        WORDS(proxy->bearings[i]);
    flag(stream, &proxy->pressing);
    serialize_count(stream, (uint32_t *)&proxy->pressed_link, HAND_JOINTS - 1);
    WORDS(proxy->tested);
    WORDS(proxy->tested_frames);
    WORDS(proxy->neighbours);
    WORDS(proxy->ignored);
    if (stream->first_format)
        return;
    flag(stream, &proxy->supple);
    flag(stream, &proxy->stalled);
    WORDS(proxy->noise);
    flag(stream, &proxy->has_riders);
}

// Format 1 knew no contacts, so its grasp goes on as one that is fixed in the palm.
static void read_first_grasp(serial_stream *stream, hand *hand) {
    struct {
        uint32_t controller, closing[172], gripping, rest[102];
    } stored = {0};
    WORDS(stored);
    grasp_resume(&hand->grasp, &hand->tracker.form, stored.controller, stored.gripping);
}

static void copy_hand(serial_stream *stream, hand *hand) {
    // A hand that was never tracked has no radii, and nothing else to tell.
    bool seen = hand->tracker.form.radii[0] != 0;
    flag(stream, &seen);
    if (!seen)
        return;
    flag(stream, &hand->tracked);
    flag(stream, &hand->placed);
    if (hand->placed)
        WORDS(hand->lost_seconds);
    copy_tracker(stream, &hand->tracker);
    WORDS(hand->target_palm);
    copy_proxy(stream, &hand->proxy);
    if (stream->first_format)
        read_first_grasp(stream, hand);
    else
        WORDS(hand->grasp);
    if (!hand->placed && (hand->proxy.has_riders || hand->grasp.intent.squeezed))
        WORDS(hand->lost_seconds);
    WORDS(hand->holding);
    WORDS(hand->waiting);
    flag(stream, &hand->carrying);
    flag(stream, &hand->guiding);
    WORDS(hand->in_palm);
    WORDS(hand->grip);
    WORDS(hand->slack);
    WORDS(hand->lead);
    WORDS(hand->spared);
    WORDS(hand->spared_at);
    if (stream->first_format)
        WORDS(hand->recovery.seconds);
    else
        WORDS(hand->recovery);
}

void serialize_user(serial_stream *stream, user_state *user) {
    WORDS(user->id);
    WORDS(user->seq);
    flag(stream, &user->ghost);
    copy_rig(stream, &user->rig);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        copy_hand(stream, &user->hands[side]);
}

static void copy_object(serial_stream *stream, collision_world collision, object_slot slot) {
    object_state *object = object_at(collision, slot);
    pose placed = object->pose;
    serialize_count(stream, &object->shape, (uint32_t)collision.baked->shapes.count - 1);
    WORDS(placed);
    if (stream->reading)
        object_move(collision, slot, placed);
    WORDS(object->id);
    WORDS(object->moves);
    WORDS(object->holder);
    WORDS(object->hands);
    flag(stream, &object->solid);
    flag(stream, &object->pushable);
    flag(stream, &object->locked);
    serialize_count(stream, &object->joint, collision.joint_count);
    WORDS(object->value);
    WORDS(object->socket);
    carrier_ref carrier = object->carrier;
    WORDS(carrier);
    if (stream->reading && carrier > collision.object_count && !carrier_is_hand(carrier))
        stream->at = stream->size + 1;
    else if (stream->reading)
        object->carrier = carrier;
    WORDS(object->rider_count);
    WORDS(object->overlap);
}

static void copy_joint(serial_stream *stream, joint_def *joint) {
    WORDS(joint->object);
    flag(stream, &joint->slides);
    WORDS(joint->anchor);
    WORDS(joint->axis);
    WORDS(joint->min);
    WORDS(joint->max);
    WORDS(joint->placed);
    WORDS(joint->placed_value);
}

void serialize_objects(serial_stream *stream, collision_world collision) {
    for (uint32_t i = 0; i < collision.joint_count; i++)
        copy_joint(stream, (joint_def *)&collision.joints[i]);
    for (object_slot slot = 1; slot <= collision.object_count; slot++)
        copy_object(stream, collision, slot);
}

void serialize_edit(serial_stream *stream, collision_world collision, object_slot slot) {
    copy_object(stream, collision, slot);
    if (object_at(collision, slot)->joint)
        copy_joint(stream, (joint_def *)&collision.joints[object_at(collision, slot)->joint - 1]);
}

static bool is_in_hand(const user_state *user, const object_state *object) {
    return object->holder == user->id || carrier_is_hand_of(object->carrier, user->id);
}

static bool is_around_hands(const user_state *user, const object_state *object) {
    for (const hand *hand = user->hands; hand < user->hands + HAND_SIDES; hand++)
        if (hand->placed && vec_distance(hand->proxy.form.palm.position, object->centre) <
                                object->radius + AROUND_HAND)
            return true;
    return false;
}

// What is in the hands comes first, so that a heap of other things cannot crowd it out.
static uint32_t choose(const user_state *user, collision_world collision, object_slot *slots) {
    uint32_t count = 0;
    for (int held = 1; held >= 0; held--) {
        for (object_slot slot = 1; slot <= collision.object_count && count < SERIALIZE_MOST_OBJECTS;
             slot++) {
            const object_state *object = object_at(collision, slot);
            if (is_in_hand(user, object) == held && (held || is_around_hands(user, object)))
                slots[count++] = slot;
        }
    }
    return count;
}

void serialize_restatement(serial_stream *stream, user_state *user, collision_world collision) {
    serialize_user(stream, user);
    object_slot slots[SERIALIZE_MOST_OBJECTS] = {0};
    uint32_t count = stream->reading ? 0 : choose(user, collision, slots);
    serialize_count(stream, &count, SERIALIZE_MOST_OBJECTS);
    for (uint32_t i = 0; i < count; i++) {
        serialize_count(stream, &slots[i], collision.object_count);
        if (slots[i])
            copy_object(stream, collision, slots[i]);
    }
}
