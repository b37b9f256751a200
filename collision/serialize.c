#include "collision/serialize.h"

#include "collision/object/joint.h"
#include "collision/object/riders.h"

// What is around a hand changes within this distance while a restatement is on its way.
#define AROUND_HAND 0.5F

#if !VEC_IS_SIMD
_Static_assert(sizeof(user_state) - HAND_SIDES * (sizeof(grasp) + sizeof(recovery)) == 7420,
               "a new field needs its place here, and a new format");
_Static_assert(sizeof(object_state) == 256, "a new field needs its place in this file");
_Static_assert(sizeof(user_state) + SERIALIZE_MOST_OBJECTS * sizeof(object_state) + 512 <
                   SERIALIZE_MOST_BYTES,
               "flags are widened to words, but nothing else grows");
#endif

static void copy(serial_stream *stream, void *field, size_t size) {
    stream->at += size;
    if (stream->at > stream->size)
        return;
    uint8_t *bytes = stream->bytes + stream->at - size;
    __builtin_memcpy(stream->reading ? field : bytes, stream->reading ? bytes : field, size);
}

// WORDS is for a field that is made of 32-bit numbers alone.
#if VEC_IS_SIMD
// The fourth lanes of its vectors are left out. They are what stays zero when a constant of its
// type is given more initializers than it has numbers.
#pragma clang diagnostic ignored "-Wexcess-initializers"
#define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define ALL_SET FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(-1)))))

static void copy_lanes(serial_stream *stream, uint8_t *field, const uint8_t *used, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        if (used[at + sizeof(uint32_t) - 1])
            copy(stream, field + at, sizeof(uint32_t));
}

#define WORDS(field)                                                                               \
    do {                                                                                           \
        static const __typeof__(field) used = {ALL_SET};                                           \
        _Static_assert(sizeof used <= sizeof(int[]){ALL_SET}, "too few initializers");             \
        if (sizeof used < sizeof(vec3))                                                            \
            copy(stream, &(field), sizeof used);                                                   \
        else                                                                                       \
            copy_lanes(stream, (uint8_t *)&(field), (const uint8_t *)&used, sizeof used);          \
    } while (0)
#else
#define WORDS(field) copy(stream, &(field), sizeof(field))
#endif

static void refuse(serial_stream *stream) {
    stream->at = stream->size + 1;
}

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
        refuse(stream);
    else if (stream->reading)
        *count = word;
}

static void copy_body(serial_stream *stream, body *body) {
    WORDS(body->feet);
    WORDS(body->height);
    WORDS(body->fall_speed);
    flag(stream, &body->grounded);
    if (!stream->first_format)
        WORDS(body->ground);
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

static void copy_climb(serial_stream *stream, climb *climb) {
    WORDS(climb->stale_stick);
    WORDS(climb->pushed);
    WORDS(climb->wait);
    serialize_count(stream, &climb->mode, CLIMB_MODES - 1);
    if (!climb->mode)
        return;
    WORDS(climb->object);
    WORDS(climb->facing);
    serialize_count(stream, &climb->leader, HAND_SIDES - 1);
    WORDS(climb->hands);
    WORDS(climb->path.points);
    serialize_count(stream, &climb->path.leg, LEDGE_LEGS - 1);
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
    if (!stream->first_format)
        copy_climb(stream, &rig->climb);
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
    if (stream->first_format) {
        WORDS(hand->recovery.seconds);
        hand->part = hand->holding;
        return;
    }
    WORDS(hand->recovery);
    WORDS(hand->part);
    WORDS(hand->engagement.joint);
    if (hand->engagement.joint)
        WORDS(hand->engagement);
    WORDS(hand->handhold.held);
    if (hand->handhold.held)
        WORDS(hand->handhold);
}

void serialize_user(serial_stream *stream, user_state *user) {
    WORDS(user->id);
    WORDS(user->seq);
    flag(stream, &user->ghost);
    copy_rig(stream, &user->rig);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        copy_hand(stream, &user->hands[side]);
}

object_links serialize_links_of(const object_state *object) {
    return (object_links){.parent = object->parent,
                          .socket = object->socket,
                          .carrier = object->carrier,
                          .flags = object->joint * LINK_JOINT | object->unmet * LINK_UNMET |
                                   object->fastened * LINK_FASTENED,
                          .shared_hands = object_is_shared(object) ? object->hand_count : 0,
                          .mount = object->mount,
                          .drive = object->drive};
}

static void copy_links(serial_stream *stream, object_links *links) {
    WORDS(*links);
}

bool serialize_links_equal(const object_links *a, const object_links *b) {
    uint8_t bytes[2][sizeof *a] = {0};
    serial_stream streams[] = {serial_writing(bytes[0], sizeof *a),
                               serial_writing(bytes[1], sizeof *b)};
    copy_links(&streams[0], (object_links *)a);
    copy_links(&streams[1], (object_links *)b);
    return __builtin_memcmp(bytes[0], bytes[1], sizeof *a) == 0;
}

// Links come one object at a time, so two that have changed places may form a cycle for a moment.
void serialize_set_links(const collision_world *collision, object_slot slot,
                         const object_links *links) {
    object_state *object = object_at(collision, slot);
    for (object_slot above = links->parent; above && links->parent != object->parent;
         above = object_at(collision, above)->parent)
        if (object_at(collision, above)->parent == slot)
            assembly_attach(collision, above, 0);
    if (links->parent != object->parent)
        assembly_attach(collision, slot, links->parent);
    object->socket = links->socket;
    rider_set_carrier(collision, slot, links->carrier);
    object->joint = links->flags & LINK_JOINT;
    object->unmet = links->flags & LINK_UNMET;
    object->fastened = links->flags & LINK_FASTENED;
    object->hand_count =
        links->shared_hands ? links->shared_hands : (object->hands & 1) + (object->hands >> 1);
    object->mount = links->mount;
    object->drive = links->drive;
}

void serialize_links(serial_stream *stream, const collision_world *collision, object_slot slot,
                     object_links *links) {
    copy_links(stream, links);
    if (stream->reading &&
        (links->parent > collision->object_count || links->parent == slot ||
         links->socket > collision->baked->sockets.count ||
         (links->carrier > collision->object_count && !carrier_is_hand(links->carrier))))
        refuse(stream);
}

static void copy_object(serial_stream *stream, const collision_world *collision, object_slot slot) {
    object_state *object = object_at(collision, slot);
    serialize_count(stream, &object->shape, (uint32_t)collision->baked->shapes.count - 1);
    serialize_count(stream, &object->model, (uint32_t)collision->baked->models.count - 1);
    WORDS(object->id);
    WORDS(object->own_name);
    WORDS(object->holder);
    WORDS(object->hands);
    flag(stream, &object->solid);
    flag(stream, &object->pushable);
    flag(stream, &object->locked);
    WORDS(object->value);
    WORDS(object->overlap);
    pose placed = object->pose;
    uint32_t moves = object->moves;
    object_links links = serialize_links_of(object);
    WORDS(placed);
    WORDS(moves);
    // Most objects are loose, and have none.
    bool linked =
        links.parent || links.socket || links.carrier || links.flags || links.shared_hands;
    flag(stream, &linked);
    if (linked)
        serialize_links(stream, collision, slot, &links);
    else
        links = (object_links){0};
    if (!stream->reading || stream->at > stream->size)
        return;
    serialize_set_links(collision, slot, &links);
    if (object->joint || object->socket)
        joint_set(collision, slot, object->value);
    object_move(collision, slot, placed);
    object->moves = moves;
}

// Moving an object moves its parts, so each is given after those above it.
static object_slot next_in_order(const collision_world *collision, object_slot slot) {
    object_slot root = slot ? assembly_root(collision, slot) : 0;
    object_slot next = slot ? assembly_next(collision, root, slot) : 0;
    while (!next && root < collision->object_count)
        next = object_at(collision, ++root)->parent ? 0 : root;
    return next;
}

void serialize_edit(serial_stream *stream, const collision_world *collision, object_slot *slot) {
    serialize_count(stream, slot, collision->object_count);
    if (*slot)
        copy_object(stream, collision, *slot);
    else
        refuse(stream);
}

void serialize_objects(serial_stream *stream, const collision_world *collision) {
    object_slot slot = 0;
    for (uint32_t i = 0; i < collision->object_count; i++) {
        slot = stream->reading ? 0 : next_in_order(collision, slot);
        serialize_edit(stream, collision, &slot);
    }
}

static bool is_in_hand(const user_state *user, const collision_world *collision, object_slot slot) {
    const object_state *root = object_at(collision, assembly_root(collision, slot));
    return root->holder == user->id || object_at(collision, slot)->holder == user->id ||
           carrier_is_hand_of(root->carrier, user->id);
}

static bool is_around_hands(const user_state *user, const object_state *object) {
    for (const hand *hand = user->hands; hand < user->hands + HAND_SIDES; hand++)
        if (hand->placed && vec_distance(hand->proxy.form.palm.position, object->centre) <
                                object->radius + AROUND_HAND)
            return true;
    return false;
}

// What is in the hands has first claim, so that a heap of other things cannot crowd it out.
static uint32_t choose(const user_state *user, const collision_world *collision,
                       object_slot *slots) {
    int spare = SERIALIZE_MOST_OBJECTS;
    for (object_slot slot = 1; slot <= collision->object_count; slot++)
        spare -= is_in_hand(user, collision, slot);
    uint32_t count = 0;
    for (object_slot slot = 0;
         count < SERIALIZE_MOST_OBJECTS && (slot = next_in_order(collision, slot));)
        if (is_in_hand(user, collision, slot) ||
            (is_around_hands(user, object_at(collision, slot)) && spare-- > 0))
            slots[count++] = slot;
    return count;
}

void serialize_restatement(serial_stream *stream, user_state *user,
                           const collision_world *collision) {
    serialize_user(stream, user);
    object_slot slots[SERIALIZE_MOST_OBJECTS] = {0};
    uint32_t count = stream->reading ? 0 : choose(user, collision, slots);
    serialize_count(stream, &count, SERIALIZE_MOST_OBJECTS);
    for (uint32_t i = 0; i < count; i++)
        serialize_edit(stream, collision, &slots[i]);
}
