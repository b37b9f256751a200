#include "collision/serialize.h"

#include "collision/object/riders.h"

// A hand's surroundings change within this distance while a restatement is on its way.
#define AROUND_HAND 0.5F

_Static_assert(sizeof(user_state) - HAND_SIDES * (sizeof(grasp) + sizeof(snag)) == 6944,
               "a new field needs its place here, and a new format");
_Static_assert(sizeof(object_state) == 140, "a new field needs its place in this file");
_Static_assert(sizeof(user_state) + TRANSFER_MOST_OBJECTS * sizeof(object_state) + 512 <
                   TRANSFER_MOST_BYTES,
               "flags are widened to words, but nothing else grows");

static void copy(transfer *stream, void *field, size_t size) {
    stream->at += size;
    if (stream->at > stream->size)
        return;
    uint8_t *place = stream->bytes + stream->at - size;
    __builtin_memcpy(stream->reading ? field : place, stream->reading ? place : field, size);
}

// For a field that is made of 32-bit numbers alone.
#define WORDS(field) copy(stream, &(field), sizeof(field))

static void flag(transfer *stream, bool *field) {
    uint32_t word = *field;
    WORDS(word);
    if (stream->reading)
        *field = word != 0;
}

void transfer_count(transfer *stream, uint32_t *count, uint32_t most) {
    uint32_t word = *count;
    WORDS(word);
    if (stream->reading && word > most)
        stream->at = stream->size + 1;
    else if (stream->reading)
        *count = word;
}

static void copy_body(transfer *stream, body *walker) {
    WORDS(walker->feet);
    WORDS(walker->height);
    WORDS(walker->fall_speed);
    flag(stream, &walker->grounded);
    WORDS(walker->bump.touching);
    for (bump_segment segment = 0; segment < BUMP_SEGMENTS; segment++) {
        contact *met = &walker->bump.hits[segment];
        if (!bump_touches(&walker->bump, segment))
            continue;
        WORDS(met->object);
        WORDS(met->hit.distance);
        WORDS(met->hit.point);
        WORDS(met->hit.normal);
        WORDS(met->hit.triangle);
    }
}

static void copy_rig(transfer *stream, rig *placed) {
    copy_body(stream, &placed->body);
    WORDS(placed->frame);
    WORDS(placed->yaw);
    WORDS(placed->epoch);
    WORDS(placed->spawn);
    flag(stream, &placed->anchored);
    WORDS(placed->tracked_head);
    WORDS(placed->head);
    WORDS(placed->fade);
    WORDS(placed->teleport_wait);
    if (!stream->first_format)
        WORDS(placed->raised);
    WORDS(placed->refuge.stay);
    flag(stream, &placed->refuge.cut_off);
    flag(stream, &placed->refuge.has_place);
    WORDS(placed->refuge.place);
    WORDS(placed->refuge.pushed);
    WORDS(placed->refuge.calm);
}

static void copy_tracker(transfer *stream, tracker *device) {
    WORDS(device->form);
    WORDS(device->velocity);
    WORDS(device->spin);
    WORDS(device->pace);
    flag(stream, &device->has_radii);
    trail *path = &device->path;
    transfer_count(stream, (uint32_t *)&path->newest, TRAIL_SAMPLES - 1);
    transfer_count(stream, (uint32_t *)&path->count, TRAIL_SAMPLES);
    WORDS(path->unsampled);
    for (int age = 0; age < path->count; age++)
        WORDS(path->samples[(path->newest + TRAIL_SAMPLES - age) % TRAIL_SAMPLES]);
}

static void copy_proxy(transfer *stream, proxy *resolved) {
    WORDS(resolved->form);
    WORDS(resolved->touching);
    for (int link = 0; link < HAND_JOINTS; link++)
        if (resolved->touching >> link & 1)
            WORDS(resolved->contacts[link]);
    WORDS(resolved->blocked);
    transfer_count(stream, (uint32_t *)&resolved->bearing_count, PROXY_MAX_BEARINGS);
    for (int i = 0; i < resolved->bearing_count; i++)
        WORDS(resolved->bearings[i]);
    flag(stream, &resolved->pressing);
    transfer_count(stream, (uint32_t *)&resolved->pressed_link, HAND_JOINTS - 1);
    WORDS(resolved->tested);
    WORDS(resolved->tested_frames);
    WORDS(resolved->neighbours);
    WORDS(resolved->ignored);
    if (stream->first_format)
        return;
    flag(stream, &resolved->supple);
    flag(stream, &resolved->stalled);
    WORDS(resolved->noise);
    flag(stream, &resolved->laden);
}

// Format 1 knew no contacts, so its grasp goes on as one that is fixed in the palm.
static void read_first_grasp(transfer *stream, hand *used) {
    struct {
        uint32_t controller, closing[172], gripping, rest[102];
    } stored = {0};
    WORDS(stored);
    grasp_resume(&used->grasp, &used->device.form, stored.controller, stored.gripping);
}

static void copy_hand(transfer *stream, hand *used) {
    // A hand that was never tracked has no radii, and nothing else to tell.
    bool seen = used->device.form.radii[0] != 0;
    flag(stream, &seen);
    if (!seen)
        return;
    flag(stream, &used->tracked);
    flag(stream, &used->placed);
    if (used->placed)
        WORDS(used->lost_seconds);
    copy_tracker(stream, &used->device);
    WORDS(used->target_palm);
    copy_proxy(stream, &used->proxy);
    if (stream->first_format)
        read_first_grasp(stream, used);
    else
        WORDS(used->grasp);
    if (!used->placed && (used->proxy.laden || used->grasp.meant.squeezed))
        WORDS(used->lost_seconds);
    WORDS(used->holding);
    WORDS(used->waiting);
    flag(stream, &used->carrying);
    flag(stream, &used->guiding);
    WORDS(used->in_palm);
    WORDS(used->grip);
    WORDS(used->slack);
    WORDS(used->lead);
    WORDS(used->spared);
    WORDS(used->spared_at);
    if (stream->first_format)
        WORDS(used->snag.seconds);
    else
        WORDS(used->snag);
}

void transfer_user(transfer *stream, user_state *user) {
    WORDS(user->id);
    WORDS(user->seq);
    flag(stream, &user->ghost);
    copy_rig(stream, &user->rig);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        copy_hand(stream, &user->hands[side]);
}

static void copy_object(transfer *stream, collision_world all, object_slot slot) {
    object_state *object = object_at(all, slot);
    pose placed = object->pose;
    transfer_count(stream, &object->shape, (uint32_t)all.baked->shapes.count - 1);
    WORDS(placed);
    if (stream->reading)
        object_move(all, slot, placed);
    WORDS(object->id);
    WORDS(object->moves);
    WORDS(object->holder);
    WORDS(object->hands);
    flag(stream, &object->solid);
    flag(stream, &object->pushable);
    flag(stream, &object->locked);
    transfer_count(stream, &object->joint, all.joint_count);
    WORDS(object->value);
    WORDS(object->socket);
    carrier_ref carrier = object->carrier;
    WORDS(carrier);
    if (stream->reading && carrier > all.object_count && !carrier_is_hand(carrier))
        stream->at = stream->size + 1;
    else if (stream->reading)
        object->carrier = carrier;
    WORDS(object->passengers);
    WORDS(object->overlap);
}

static void copy_joint(transfer *stream, linkage *pivot) {
    WORDS(pivot->object);
    flag(stream, &pivot->slides);
    WORDS(pivot->anchor);
    WORDS(pivot->axis);
    WORDS(pivot->min);
    WORDS(pivot->max);
    WORDS(pivot->placed);
    WORDS(pivot->placed_value);
}

void transfer_objects(transfer *stream, collision_world all) {
    for (uint32_t i = 0; i < all.joint_count; i++)
        copy_joint(stream, (linkage *)&all.joints[i]);
    for (object_slot slot = 1; slot <= all.object_count; slot++)
        copy_object(stream, all, slot);
}

void transfer_edit(transfer *stream, collision_world all, object_slot slot) {
    copy_object(stream, all, slot);
    if (object_at(all, slot)->joint)
        copy_joint(stream, (linkage *)&all.joints[object_at(all, slot)->joint - 1]);
}

static bool is_in_hand(const user_state *user, const object_state *object) {
    return object->holder == user->id || carrier_is_hand_of(object->carrier, user->id);
}

static bool is_around_hands(const user_state *user, const object_state *object) {
    for (const hand *used = user->hands; used < user->hands + HAND_SIDES; used++)
        if (used->placed && vec_distance(used->proxy.form.palm.position, object->centre) <
                                object->radius + AROUND_HAND)
            return true;
    return false;
}

// What is in the hands comes first, so that a heap of other things cannot crowd it out.
static uint32_t choose(const user_state *user, collision_world all, object_slot *slots) {
    uint32_t count = 0;
    for (int held = 1; held >= 0; held--) {
        for (object_slot slot = 1; slot <= all.object_count && count < TRANSFER_MOST_OBJECTS;
             slot++) {
            const object_state *object = object_at(all, slot);
            if (is_in_hand(user, object) == held && (held || is_around_hands(user, object)))
                slots[count++] = slot;
        }
    }
    return count;
}

void transfer_restatement(transfer *stream, user_state *user, collision_world all) {
    transfer_user(stream, user);
    object_slot slots[TRANSFER_MOST_OBJECTS] = {0};
    uint32_t count = stream->reading ? 0 : choose(user, all, slots);
    transfer_count(stream, &count, TRANSFER_MOST_OBJECTS);
    for (uint32_t i = 0; i < count; i++) {
        transfer_count(stream, &slots[i], all.object_count);
        if (slots[i])
            copy_object(stream, all, slots[i]);
    }
}
