#include "server/room/snapshot.h"

#include <stdlib.h>

#include "proto/packed/avatar_low.h"
#include "proto/place.h"
#include "server/runtime/memory.h"

// What a receiver's budget takes a keyframe to cost, before there is one; and an entry's id.
enum { USUAL_KEYFRAME_BYTES = 200, ENTRY_BYTES = 1 };

typedef struct {
    avatar_chain chain;
    atomic_int stage;
    uint16_t size;
    uint8_t bytes[CHAIN_MOST_BYTES];
} lazy_keyframe;

enum { KEYFRAME_WANTING, KEYFRAME_CLAIMED, KEYFRAME_READY };

snapshot *snapshot_create(void) {
    snapshot *created = memory_zeroed(1, sizeof *created);
    atomic_init(&created->references, 1);
    created->seats = LIST_OF(snapshot_seat);
    created->keyframes = LIST_OF(lazy_keyframe);
    for (codec each = 0; each < CODECS; each++)
        created->editions[each] = (snapshot_edition){
            false, LIST_OF(figure), LIST_OF(snapshot_avatar), LIST_OF(snapshot_change)};
    return created;
}

snapshot *snapshot_retain(snapshot *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

static void for_each_list(snapshot *owner, void (*action)(list *)) {
    action(&owner->seats);
    action(&owner->keyframes);
    for (snapshot_edition *edition = owner->editions; edition < owner->editions + CODECS;
         edition++) {
        action(&edition->figures);
        action(&edition->avatars);
        action(&edition->changes);
    }
}

void snapshot_release(snapshot *shared) {
    if (!shared || atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) > 1)
        return;
    for_each_list(shared, list_free);
    buffer_free(&shared->bytes);
    free(shared);
}

bool snapshot_shared(const snapshot *shared) {
    return atomic_load_explicit(&shared->references, memory_order_acquire) > 1;
}

static void empty(list *array) {
    array->count = 0;
}

static void *add_to(list *array) {
    void *added = list_add(array, 1);
    memory_require(added);
    return added;
}

void snapshot_begin(snapshot *filled, const world *source, const scene *loaded) {
    for_each_list(filled, empty);
    buffer_clear(&filled->bytes);
    filled->source = source;
    filled->loaded = loaded;
    filled->tick = world_tick(source);
    filled->editions[CODEC_PLAIN].wanted = filled->editions[CODEC_PACKED].wanted = false;
}

// What has been written since `*start`, which then moves on to the end.
static span written(const snapshot *filled, size_t *start) {
    memory_require(!filled->bytes.failed);
    span part = {(uint32_t)*start, (uint32_t)filled->bytes.size};
    *start = part.end;
    return part;
}

static uint16_t size_of(span part, unsigned extra) {
    return (uint16_t)(part.end - part.start + extra);
}

static void add_plain(snapshot *filled, uint32_t user, const avatar_view *view) {
    snapshot_edition *edition = &filled->editions[CODEC_PLAIN];
    snapshot_avatar *spans = add_to(&edition->avatars);
    size_t start = filled->bytes.size;
    proto_avatar avatar;
    place_avatar(&avatar, view, DETAIL_JOINTS, filled->loaded->origin);
    uint32_t keys = plain_state_body_keys(&avatar);
    plain_state_user(&filled->bytes, user, keys);
    size_t body = filled->bytes.size;
    plain_state_body(&filled->bytes, &avatar);
    spans->body = written(filled, &body);
    spans->full = written(filled, &start);

    place_avatar(&avatar, view, DETAIL_WRIST, filled->loaded->origin);
    plain_state_user(&filled->bytes, user, keys);
    plain_state_body(&filled->bytes, &avatar);
    spans->outline = written(filled, &start);
    uint16_t full = size_of(spans->full, 0);
    *(figure *)add_to(&edition->figures) =
        (figure){user, view->head.position, full, full, size_of(spans->outline, 0)};
}

static void add_packed(snapshot *filled, uint32_t user, const avatar_view *view,
                       avatar_chain *chain) {
    snapshot_edition *edition = &filled->editions[CODEC_PACKED];
    snapshot_avatar *spans = add_to(&edition->avatars);
    size_t start = filled->bytes.size;
    chain_advance(chain, view, &filled->bytes);
    spans->full = written(filled, &start);
    outline_write(view, &filled->bytes);
    spans->outline = written(filled, &start);
    ((lazy_keyframe *)add_to(&filled->keyframes))->chain = *chain;
    *(figure *)add_to(&edition->figures) =
        (figure){user, view->head.position, size_of(spans->full, ENTRY_BYTES), USUAL_KEYFRAME_BYTES,
                 size_of(spans->outline, ENTRY_BYTES)};
}

size_t snapshot_add_avatar(snapshot *filled, uint32_t user, avatar_chain *chain) {
    avatar_view view;
    world_view_avatar(filled->source, user, &view);
    bool packed = filled->editions[CODEC_PACKED].wanted;
    if (filled->editions[CODEC_PLAIN].wanted)
        add_plain(filled, user, &view);
    if (packed)
        add_packed(filled, user, &view, chain);
    return filled->editions[packed ? CODEC_PACKED : CODEC_PLAIN].figures.count - 1;
}

static void add_restated(snapshot *filled, uint32_t user, const rig_view *rig,
                         const exact_view *exact) {
    uint8_t bytes[WORLD_RESTATEMENT_BYTES];
    size_t size = world_write_restatement(filled->source, user, bytes);
    packed_state_you(&filled->bytes, rig, exact, (proto_value){bytes, size});
}

size_t snapshot_add_seat(snapshot *filled, uint32_t user, uint32_t follows, codec reads,
                         size_t figure_index, uint64_t since) {
    bool has_body = figure_index != SIZE_MAX;
    rig_view rig = world_view_rig(filled->source, user);
    exact_view exact;
    if (has_body)
        world_view_exact(filled->source, user, &exact);
    size_t start = filled->bytes.size;
    if (reads == CODEC_PACKED && has_body &&
        snapshot_is_news(world_restated(filled->source, user), since)) {
        add_restated(filled, user, &rig, &exact);
    } else if (reads == CODEC_PACKED) {
        packed_state_you(&filled->bytes, &rig, has_body ? &exact : NULL, (proto_value){0});
    } else {
        proto_rig placed = place_rig(&rig, filled->loaded->origin);
        uint32_t keys = has_body ? plain_state_keys(exact.hands[HAND_LEFT].tracked,
                                                    exact.hands[HAND_RIGHT].tracked)
                                 : 0;
        plain_state_opening(&filled->bytes, filled->tick, &placed, keys);
    }
    span you = written(filled, &start);
    if (reads == CODEC_PACKED && has_body)
        packed_state_closing(&filled->bytes, &rig, &exact);
    *(snapshot_seat *)add_to(&filled->seats) =
        (snapshot_seat){you, written(filled, &start), figure_index, follows};
    return filled->seats.count - 1;
}

proto_object snapshot_object(const world *source, const scene *loaded, uint32_t slot) {
    object_view view = world_view_object(source, slot);
    return place_object(view.id, &view, scene_socket_name(loaded, view.socket), loaded->origin);
}

static void add_object(snapshot *filled, uint32_t slot, uint64_t changed) {
    object_view view = world_view_object(filled->source, slot);
    if (!view.id)
        return;
    const char *socket = scene_socket_name(filled->loaded, view.socket);
    size_t start = filled->bytes.size;
    snapshot_edition *editions = filled->editions;
    if (editions[CODEC_PLAIN].wanted) {
        proto_object object = place_object(view.id, &view, socket, filled->loaded->origin);
        plain_state_object(&filled->bytes, &object);
        *(snapshot_change *)add_to(&editions[CODEC_PLAIN].changes) =
            (snapshot_change){changed, written(filled, &start)};
    }
    if (editions[CODEC_PACKED].wanted) {
        packed_state_object(&filled->bytes, view.id, &view, socket);
        *(snapshot_change *)add_to(&editions[CODEC_PACKED].changes) =
            (snapshot_change){changed, written(filled, &start)};
    }
}

void snapshot_add_objects(snapshot *filled, uint64_t since) {
    const world *source = filled->source;
    if (!snapshot_is_news(world_objects_changed(source), since))
        return;
    for (uint32_t slot = 1, count = world_object_count(source); slot <= count; slot++) {
        uint64_t changed = world_object_changed(source, slot);
        if (snapshot_is_news(changed, since))
            add_object(filled, slot, changed);
    }
}

void snapshot_write_keyframe(snapshot *shared, size_t figure_index, byte_buffer *out) {
    lazy_keyframe *frame = (lazy_keyframe *)shared->keyframes.items + figure_index;
    int stage = atomic_load_explicit(&frame->stage, memory_order_acquire);
    if (stage == KEYFRAME_READY) {
        buffer_append(out, frame->bytes, frame->size);
        return;
    }
    // A thread that finds another at work encodes its own copy, rather than wait.
    size_t start = out->size;
    chain_write_keyframe(&frame->chain, out);
    stage = KEYFRAME_WANTING;
    if (out->failed || !atomic_compare_exchange_strong(&frame->stage, &stage, KEYFRAME_CLAIMED))
        return;
    frame->size = (uint16_t)(out->size - start);
    memcpy(frame->bytes, out->bytes + start, frame->size);
    atomic_store_explicit(&frame->stage, KEYFRAME_READY, memory_order_release);
}
