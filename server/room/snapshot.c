#include "server/room/snapshot.h"

#include <stdlib.h>

#include "proto/from_view.h"
#include "proto/packed/avatar_low.h"
#include "server/runtime/memory.h"

// What a receiver's budget takes a keyframe to cost, before there is one; and an entry's id.
enum { USUAL_KEYFRAME_BYTES = 200, ENTRY_BYTES = 1 };

typedef struct {
    delta_baseline baseline;
    atomic_int stage;
    uint16_t size;
    uint8_t bytes[AVATAR_DELTA_MOST_BYTES];
} lazy_keyframe;

enum { KEYFRAME_WANTING, KEYFRAME_CLAIMED, KEYFRAME_READY };

snapshot *snapshot_create(void) {
    snapshot *snapshot = memory_zeroed(1, sizeof *snapshot);
    atomic_init(&snapshot->references, 1);
    snapshot->receivers = LIST_OF(snapshot_receiver);
    snapshot->heads = LIST_OF(kd_point);
    snapshot->keyframes = LIST_OF(lazy_keyframe);
    snapshot->extras = snapshot->links = LIST_OF(snapshot_change);
    for (codec each = 0; each < CODECS; each++)
        snapshot->encodings[each] =
            (snapshot_encoding){false, LIST_OF(avatar_entry), LIST_OF(snapshot_avatar),
                                .changes = LIST_OF(snapshot_change)};
    return snapshot;
}

snapshot *snapshot_retain(snapshot *snapshot) {
    atomic_fetch_add_explicit(&snapshot->references, 1, memory_order_relaxed);
    return snapshot;
}

static void for_each_list(snapshot *snapshot, void (*action)(list *)) {
    action(&snapshot->receivers);
    action(&snapshot->heads);
    action(&snapshot->keyframes);
    action(&snapshot->extras);
    action(&snapshot->links);
    for (snapshot_encoding *encoding = snapshot->encodings; encoding < snapshot->encodings + CODECS;
         encoding++) {
        action(&encoding->entries);
        action(&encoding->avatars);
        action(&encoding->changes);
    }
}

void snapshot_release(snapshot *snapshot) {
    if (!snapshot || atomic_fetch_sub_explicit(&snapshot->references, 1, memory_order_acq_rel) > 1)
        return;
    for_each_list(snapshot, list_free);
    for (codec each = 0; each < CODECS; each++)
        buffer_free(&snapshot->encodings[each].lows);
    buffer_free(&snapshot->bytes);
    free(snapshot);
}

bool snapshot_shared(const snapshot *snapshot) {
    return atomic_load_explicit(&snapshot->references, memory_order_acquire) > 1;
}

static void empty(list *array) {
    array->count = 0;
}

void snapshot_begin(snapshot *snapshot, const world *world, const scene *scene) {
    for_each_list(snapshot, empty);
    buffer_clear(&snapshot->bytes);
    snapshot->source = world;
    snapshot->scene = scene;
    snapshot->tick = world_tick(world);
    snapshot->has_grounds = false;
    for (codec each = 0; each < CODECS; each++) {
        snapshot->encodings[each].wanted = false;
        snapshot->encodings[each].low_bytes = 0;
        buffer_clear(&snapshot->encodings[each].lows);
    }
}

// What has been written since `*start`, which then moves on to the end.
static span written(const snapshot *snapshot, size_t *start) {
    memory_require(!snapshot->bytes.failed);
    span part = {(uint32_t)*start, (uint32_t)snapshot->bytes.size};
    *start = part.end;
    return part;
}

static uint16_t size_of(span part, unsigned extra) {
    return (uint16_t)(part.end - part.start + extra);
}

static span low_written(const snapshot_encoding *encoding, size_t start) {
    memory_require(!encoding->lows.failed);
    return (span){(uint32_t)start, (uint32_t)encoding->lows.size};
}

static void add_entry(snapshot_encoding *encoding, avatar_entry entry) {
    memory_require(list_push(&encoding->entries, &entry));
    encoding->low_bytes += entry.low;
}

// Most are never encoded, so their bytes are left untouched.
static void add_keyframe(list *keyframes, const delta_baseline *baseline) {
    memory_require(list_reserve(&keyframes->items, &keyframes->capacity, keyframes->count + 1,
                                sizeof(lazy_keyframe)));
    lazy_keyframe *added = (lazy_keyframe *)keyframes->items + keyframes->count++;
    added->baseline = *baseline;
    atomic_init(&added->stage, KEYFRAME_WANTING);
}

static void add_plain(snapshot *snapshot, user_id user, const avatar_view *view) {
    snapshot_encoding *encoding = &snapshot->encodings[CODEC_PLAIN];
    snapshot_avatar *spans = memory_add(&encoding->avatars);
    size_t start = snapshot->bytes.size;
    proto_avatar avatar;
    proto_avatar_from_view(&avatar, view, DETAIL_JOINTS, snapshot->scene->origin);
    uint32_t keys = spans->keys = plain_state_body_keys(&avatar);
    plain_state_user(&snapshot->bytes, user, keys);
    size_t body = snapshot->bytes.size;
    plain_state_body(&snapshot->bytes, &avatar);
    spans->body = written(snapshot, &body);
    spans->full = written(snapshot, &start);

    proto_avatar_from_view(&avatar, view, DETAIL_WRIST, snapshot->scene->origin);
    start = encoding->lows.size;
    plain_state_user(&encoding->lows, user, keys);
    plain_state_body(&encoding->lows, &avatar);
    spans->low = low_written(encoding, start);
    uint16_t full = size_of(spans->full, 0);
    add_entry(encoding,
              (avatar_entry){user, view->head.position, full, full, size_of(spans->low, 0)});
}

static void add_packed(snapshot *snapshot, user_id user, const avatar_view *view,
                       delta_baseline *baseline) {
    snapshot_encoding *encoding = &snapshot->encodings[CODEC_PACKED];
    snapshot_avatar *spans = memory_add(&encoding->avatars);
    size_t start = snapshot->bytes.size;
    avatar_delta_advance(baseline, view, &snapshot->bytes);
    spans->full = written(snapshot, &start);
    const avatar_entry *entries = encoding->entries.items;
    size_t count = encoding->entries.count;
    packed_state_entry(&encoding->lows, user - (count ? entries[count - 1].id : 0), ENTRY_LOW);
    size_t low = encoding->lows.size;
    avatar_low_write(view, &encoding->lows);
    spans->low = low_written(encoding, low);
    if (view->ground) {
        packed_state_ground(&snapshot->bytes, user, view->ground);
        spans->ground = written(snapshot, &start);
        snapshot->has_grounds = true;
    }
    unsigned extra = size_of(spans->ground, ENTRY_BYTES);
    add_keyframe(&snapshot->keyframes, baseline);
    add_entry(encoding, (avatar_entry){user, view->head.position, size_of(spans->full, extra),
                                       USUAL_KEYFRAME_BYTES, size_of(spans->low, extra)});
}

size_t snapshot_add_avatar(snapshot *snapshot, user_id user, delta_baseline *baseline) {
    avatar_view view;
    world_view_avatar(snapshot->source, user, &view);
    bool packed = snapshot->encodings[CODEC_PACKED].wanted;
    if (snapshot->encodings[CODEC_PLAIN].wanted)
        add_plain(snapshot, user, &view);
    if (packed)
        add_packed(snapshot, user, &view, baseline);
    return snapshot->encodings[packed ? CODEC_PACKED : CODEC_PLAIN].entries.count - 1;
}

static void add_restated(snapshot *snapshot, user_id user, const rig_view *rig,
                         const exact_view *exact) {
    uint8_t bytes[WORLD_RESTATEMENT_BYTES];
    size_t size = world_write_restatement(snapshot->source, user, bytes);
    packed_state_you(&snapshot->bytes, rig, exact, (proto_value){bytes, size});
}

size_t snapshot_add_receiver(snapshot *snapshot, user_id user, user_id follows, codec reads,
                             size_t avatar_index, uint64_t since) {
    bool has_body = avatar_index != SIZE_MAX;
    rig_view rig = world_view_rig(snapshot->source, user);
    exact_view exact;
    if (has_body && reads == CODEC_PACKED)
        world_view_exact(snapshot->source, user, &exact);
    size_t start = snapshot->bytes.size;
    if (reads == CODEC_PACKED && has_body &&
        snapshot_is_news(world_restated(snapshot->source, user), since)) {
        add_restated(snapshot, user, &rig, &exact);
    } else if (reads == CODEC_PACKED) {
        packed_state_you(&snapshot->bytes, &rig, has_body ? &exact : NULL, (proto_value){0});
    } else {
        proto_rig placed = proto_rig_from_view(&rig, snapshot->scene->origin);
        const snapshot_avatar *avatars = snapshot->encodings[CODEC_PLAIN].avatars.items;
        uint32_t keys = has_body ? avatars[avatar_index].keys : 0;
        plain_state_opening(&snapshot->bytes, snapshot->tick, &placed, keys);
    }
    span you = written(snapshot, &start);
    if (reads == CODEC_PACKED && has_body)
        packed_state_closing(&snapshot->bytes, &rig, &exact);
    *(snapshot_receiver *)memory_add(&snapshot->receivers) =
        (snapshot_receiver){you, written(snapshot, &start), avatar_index, follows};
    return snapshot->receivers.count - 1;
}

proto_object snapshot_object(const world *world, const scene *scene, object_slot slot) {
    object_view view = world_view_object(world, slot);
    return proto_object_from_view(view.id, &view, scene_socket_name(scene, view.socket),
                                  scene->origin);
}

proto_item snapshot_item(const world *world, const served_scene *served, object_slot slot) {
    object_info_view known = world_view_info(world, slot);
    proto_item listed = served->items[known.source];
    listed.like = known.spawned ? listed.name : NULL;
    listed.name = known.name;
    listed.parent = world_object_parent(world, slot);
    listed.now = snapshot_object(world, served->scene, slot);
    listed.locked = listed.joint.locked = world_view_object(world, slot).locked;
    return listed;
}

// Lists what has been written since `*start`, if anything has.
static void add_change(snapshot *snapshot, list *changes, uint64_t changed, size_t *start) {
    span entry = written(snapshot, start);
    if (entry.end > entry.start)
        *(snapshot_change *)memory_add(changes) = (snapshot_change){changed, entry};
}

static void add_object(snapshot *snapshot, object_slot slot, uint64_t changed) {
    object_view view = world_view_object(snapshot->source, slot);
    if (!view.id)
        return;
    const char *socket = scene_socket_name(snapshot->scene, view.socket);
    size_t start = snapshot->bytes.size;
    snapshot_encoding *encodings = snapshot->encodings;
    if (encodings[CODEC_PLAIN].wanted) {
        proto_object object =
            proto_object_from_view(view.id, &view, socket, snapshot->scene->origin);
        plain_state_object(&snapshot->bytes, &object);
        add_change(snapshot, &encodings[CODEC_PLAIN].changes, changed, &start);
    }
    if (encodings[CODEC_PACKED].wanted) {
        packed_state_object(&snapshot->bytes, view.id, &view, socket);
        add_change(snapshot, &encodings[CODEC_PACKED].changes, changed, &start);
        packed_state_extras(&snapshot->bytes, view.id, &view);
        add_change(snapshot, &snapshot->extras, changed, &start);
    }
}

// Links that have never changed are as the welcome gave them.
static void add_links(snapshot *snapshot, object_slot slot, uint64_t since) {
    uint64_t changed = world_links_changed(snapshot->source, slot);
    if (changed <= since || !world_view_object(snapshot->source, slot).id)
        return;
    uint8_t bytes[WORLD_LINKS_BYTES];
    size_t start = snapshot->bytes.size;
    buffer_append(&snapshot->bytes, bytes, world_write_links(snapshot->source, slot, bytes));
    add_change(snapshot, &snapshot->links, changed, &start);
}

static void index_heads(snapshot *snapshot) {
    codec any = snapshot->encodings[CODEC_PACKED].wanted ? CODEC_PACKED : CODEC_PLAIN;
    const avatar_entry *entries = snapshot->encodings[any].entries.items;
    size_t count = snapshot->encodings[any].entries.count;
    if (count <= SNAPSHOT_FEW)
        return;
    kd_point *heads = list_add(&snapshot->heads, count);
    memory_require(heads);
    for (size_t i = 0; i < count; i++) {
        vec3 head = entries[i].head;
        heads[i] = (kd_point){{head.x, head.y, head.z}, .number = (uint16_t)i};
    }
    kd_tree_build(heads, count);
}

void snapshot_finish(snapshot *snapshot, uint64_t since) {
    index_heads(snapshot);
    const world *world = snapshot->source;
    if (!snapshot_is_news(world_objects_changed(world), since))
        return;
    for (object_slot slot = 1; slot <= world_object_count(world); slot++) {
        uint64_t changed = world_object_changed(world, slot);
        if (snapshot_is_news(changed, since))
            add_object(snapshot, slot, changed);
        if (snapshot->encodings[CODEC_PACKED].wanted)
            add_links(snapshot, slot, since);
    }
}

void snapshot_write_keyframe(snapshot *snapshot, size_t avatar_index, byte_buffer *out) {
    lazy_keyframe *frame = (lazy_keyframe *)snapshot->keyframes.items + avatar_index;
    int stage = atomic_load_explicit(&frame->stage, memory_order_acquire);
    if (stage == KEYFRAME_READY) {
        buffer_append(out, frame->bytes, frame->size);
        return;
    }
    // A thread that finds another at work encodes its own copy, rather than wait.
    size_t start = out->size;
    avatar_delta_write_keyframe(&frame->baseline, out);
    stage = KEYFRAME_WANTING;
    if (out->failed || !atomic_compare_exchange_strong(&frame->stage, &stage, KEYFRAME_CLAIMED))
        return;
    frame->size = (uint16_t)(out->size - start);
    memcpy(frame->bytes, out->bytes + start, frame->size);
    atomic_store_explicit(&frame->stage, KEYFRAME_READY, memory_order_release);
}
