#include "server/snapshot.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "proto/plain.h"
#include "server/memory.h"

typedef struct {
    size_t start, end;
} span;

typedef struct {
    span opening; // In `openings`.
    span entry;   // In `users`: the user as others get them. Empty for a spectator.
    span body;    // The end of the entry, which is also the end of the user's own `you`.
} seat_record;

typedef struct {
    uint64_t changed;
    span entry; // In `objects`.
} object_record;

struct snapshot {
    atomic_size_t references;
    const world *source; // Only while it is being filled.
    const scene *loaded;
    uint64_t tick;
    size_t bodies;
    byte_buffer openings, users, objects;
    byte_buffer seat_records, object_records;
};

snapshot *snapshot_create(void) {
    snapshot *created = memory_zeroed(1, sizeof *created);
    atomic_init(&created->references, 1);
    return created;
}

snapshot *snapshot_retain(snapshot *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

static void for_each_buffer(snapshot *owner, void (*action)(byte_buffer *)) {
    action(&owner->openings);
    action(&owner->users);
    action(&owner->objects);
    action(&owner->seat_records);
    action(&owner->object_records);
}

void snapshot_release(snapshot *shared) {
    if (!shared || atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) > 1)
        return;
    for_each_buffer(shared, buffer_free);
    free(shared);
}

bool snapshot_shared(const snapshot *shared) {
    return atomic_load_explicit(&shared->references, memory_order_acquire) > 1;
}

uint64_t snapshot_tick(const snapshot *shared) {
    return shared->tick;
}

static void place_point(double out[3], vec3 point, const double origin[3]) {
    out[0] = origin[0] + point.x;
    out[1] = origin[1] + point.y;
    out[2] = origin[2] + point.z;
}

static void place_pose(double out[PROTO_POSE], pose local, const double origin[3]) {
    place_point(out, local.position, origin);
    out[3] = local.rotation.x;
    out[4] = local.rotation.y;
    out[5] = local.rotation.z;
    out[6] = local.rotation.w;
}

static void place_avatar(proto_avatar *out, const avatar_view *view, const double origin[3]) {
    place_pose(out->head, view->head, origin);
    place_point(out->feet, view->feet, origin);
    for (int side = 0; side < HAND_SIDES; side++) {
        const hand_view *hand = &view->hands[side];
        proto_hand *placed = &out->hands[side];
        placed->detail = hand->tracked ? DETAIL_JOINTS : DETAIL_UNTRACKED;
        if (!hand->tracked)
            continue;
        placed->touching = hand->touching;
        placed->holding = hand->holding;
        for (size_t joint = 0; joint < HAND_JOINTS; joint++)
            place_point(&placed->joints[3 * joint], hand->joints[joint], origin);
    }
}

proto_object snapshot_object(const world *source, const scene *loaded, uint32_t id) {
    object_view view = world_view_object(source, id);
    proto_object object = {.id = id,
                           .holder = view.holder,
                           .hands = view.hands,
                           .has_value = view.jointed,
                           .value = view.value,
                           .socket = scene_socket_name(loaded, view.socket)};
    place_pose(object.pose, view.pose, loaded->origin);
    return object;
}

void snapshot_begin(snapshot *filled, const world *source, const scene *loaded) {
    for_each_buffer(filled, buffer_clear);
    filled->source = source;
    filled->loaded = loaded;
    filled->tick = world_tick(source);
    filled->bodies = 0;
}

// Returns the body's count of keys.
static uint32_t add_body(snapshot *filled, uint32_t user, seat_record *seat) {
    avatar_view view;
    proto_avatar avatar;
    world_view_avatar(filled->source, user, &view);
    place_avatar(&avatar, &view, filled->loaded->origin);

    uint32_t keys = plain_state_body_keys(&avatar);
    seat->entry.start = filled->users.size;
    plain_state_user(&filled->users, user, keys);
    seat->body.start = filled->users.size;
    plain_state_body(&filled->users, &avatar);
    seat->entry.end = seat->body.end = filled->users.size;
    filled->bodies++;
    return keys;
}

size_t snapshot_add_user(snapshot *filled, uint32_t user, bool has_body) {
    seat_record *seat = memory_extend(&filled->seat_records, sizeof *seat);
    *seat = (seat_record){.opening.start = filled->openings.size};
    uint32_t body_keys = has_body ? add_body(filled, user, seat) : 0;

    rig_view view = world_view_rig(filled->source, user);
    proto_rig rig = {.seq = view.seq,
                     .epoch = view.epoch,
                     .yaw = view.yaw,
                     .fade = view.fade,
                     .grounded = view.grounded,
                     .bump = view.bump};
    place_point(rig.origin, view.origin, filled->loaded->origin);
    plain_state_opening(&filled->openings, filled->tick, &rig, body_keys);
    seat->opening.end = filled->openings.size;
    memory_require(!filled->openings.failed && !filled->users.failed);
    return filled->seat_records.size / sizeof *seat - 1;
}

static bool is_news(uint64_t changed, uint64_t since) {
    return since == 0 || changed > since;
}

void snapshot_add_objects(snapshot *filled, uint64_t since) {
    const world *source = filled->source;
    if (!is_news(world_objects_changed(source), since))
        return;
    for (uint32_t id = 1, count = world_object_count(source); id <= count; id++) {
        uint64_t changed = world_object_changed(source, id);
        if (!is_news(changed, since))
            continue;
        object_record *record = memory_extend(&filled->object_records, sizeof *record);
        proto_object object = snapshot_object(source, filled->loaded, id);
        size_t start = filled->objects.size;
        plain_state_object(&filled->objects, &object);
        *record = (object_record){changed, {start, filled->objects.size}};
    }
    memory_require(!filled->objects.failed);
}

static void copy_span(byte_buffer *out, const byte_buffer *from, span part) {
    if (part.end > part.start)
        buffer_append(out, from->bytes + part.start, part.end - part.start);
}

static void write_objects(const snapshot *shared, uint64_t since, byte_buffer *out) {
    const object_record *records = (const object_record *)shared->object_records.bytes;
    size_t count = shared->object_records.size / sizeof *records;
    size_t news = 0;
    for (size_t i = 0; i < count; i++)
        news += is_news(records[i].changed, since);
    plain_state_objects(out, news);
    for (size_t i = 0; i < count; i++)
        if (is_news(records[i].changed, since))
            copy_span(out, &shared->objects, records[i].entry);
}

void snapshot_write_state(const snapshot *shared, size_t seat, uint64_t since, byte_buffer *out) {
    const seat_record *own = (const seat_record *)shared->seat_records.bytes + seat;
    copy_span(out, &shared->openings, own->opening);
    copy_span(out, &shared->users, own->body);

    plain_state_users(out, shared->bodies - (own->entry.end > own->entry.start));
    copy_span(out, &shared->users, (span){0, own->entry.start});
    copy_span(out, &shared->users, (span){own->entry.end, shared->users.size});
    write_objects(shared, since, out);
}
