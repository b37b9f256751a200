#include "server/room/capture.h"

#include <math.h>
#include <stdlib.h>

#include "proto/plain/writer.h"

#include "server/recording/scene_archive.h"
#include "server/room/layers.h"
#include "server/room/welcome.h"
#include "server/runtime/memory.h"

// A held object is rounded to these parts of a metre and of a quaternion, well within the error of
// the fingers on it. The bits that are left are zeros, which compress.
#define POSITION_STEPS 2048.0F
#define ROTATION_STEPS 2048.0F

typedef struct capture_slot {
    object_id id;
    bool locked;
} capture_slot;

static capture_slot slot_now(const room *room, object_slot slot) {
    object_view view = world_view_object(room->contents.world, slot);
    return (capture_slot){view.id, view.locked};
}

static capture_slot slot_at_first(const room *room, object_slot slot) {
    const room_capture *capture = &room->capture;
    return slot <= capture->slot_count ? capture->first_slots[slot - 1] : (capture_slot){0};
}

// ---- The opening

static bool is_removed(const room *room, object_slot slot) {
    object_id first = slot_at_first(room, slot).id;
    return first && first != slot_now(room, slot).id;
}

static bool is_new(const room *room, object_slot slot) {
    capture_slot first = slot_at_first(room, slot);
    capture_slot now = slot_now(room, slot);
    return now.id && (now.id != first.id || now.locked != first.locked);
}

static void write_opening(const room *room, byte_buffer *out) {
    map_writer map = writer_message(out, "opening");
    writer_list(&map, "users", room->contents.users.count);
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        plain_put_user(out, &(proto_user){member->id, member->name, member->role});

    uint32_t slots = world_object_count(room->contents.world);
    size_t removed = 0;
    size_t added = 0;
    for (object_slot slot = 1; slot <= slots; slot++) {
        removed += is_removed(room, slot);
        added += is_new(room, slot);
    }
    writer_list(&map, "removed", removed);
    for (object_slot slot = 1; removed && slot <= slots; slot++)
        if (is_removed(room, slot))
            writer_put_whole(out, slot_at_first(room, slot).id);
    writer_list(&map, "objects", added);
    for (object_slot slot = 1; added && slot <= slots; slot++) {
        if (is_new(room, slot)) {
            proto_item item = snapshot_item(room->contents.world, room->contents.served, slot);
            plain_put_item(out, &item);
        }
    }
    proto_layers layers = layers_describe(&room->contents);
    if (layers.count) {
        writer_key(&map, "layers");
        plain_put_layers(out, &layers);
    }
}

// ---- A state

static size_t count_bodies(const room *room) {
    size_t count = 0;
    for (const room_member *member = room->contents.users.first; member; member = member->next)
        count += member->role != ROLE_SPECTATOR;
    return count;
}

static void write_avatars(const room *room, bool opens, byte_buffer *out, byte_buffer *grounds) {
    packed_state_count(out, count_bodies(room));
    user_id last = 0;
    for (room_member *member = room->contents.users.first; member; member = member->next) {
        if (member->role == ROLE_SPECTATOR)
            continue;
        bool continues = member->recorded && !opens;
        packed_state_entry(out, member->id - last, continues ? ENTRY_DELTA : ENTRY_KEYFRAME);
        last = member->id;
        avatar_view view;
        world_view_avatar(room->contents.world, member->id, &view);
        packed_state_ground(grounds, member->id, view.ground);
        size_t start = out->size;
        avatar_delta_advance(&member->recorded_baseline, &view, out);
        member->recorded = true;
        if (!continues) {
            out->size = start;
            avatar_delta_write_keyframe(&member->recorded_baseline, out);
        }
    }
}

static float round_to(float value, float steps) {
    return rintf(value * steps) / steps;
}

static pose round_pose(pose exact) {
    vec3 at = exact.position;
    quat turn = exact.rotation;
    return (pose){{round_to(at.x, POSITION_STEPS), round_to(at.y, POSITION_STEPS),
                   round_to(at.z, POSITION_STEPS)},
                  {round_to(turn.x, ROTATION_STEPS), round_to(turn.y, ROTATION_STEPS),
                   round_to(turn.z, ROTATION_STEPS), round_to(turn.w, ROTATION_STEPS)}};
}

static bool has_news(const world *world, object_slot slot, uint64_t since) {
    return world_object_changed(world, slot) > since && world_view_object(world, slot).id;
}

static void write_objects(const room *room, uint64_t since, byte_buffer *out, byte_buffer *extras) {
    const world *world = room->contents.world;
    uint32_t slots = world_objects_changed(world) > since ? world_object_count(world) : 0;
    size_t count = 0;
    for (object_slot slot = 1; slot <= slots; slot++)
        count += has_news(world, slot, since);
    packed_state_count(out, count);
    for (object_slot slot = 1; count && slot <= slots; slot++) {
        if (!has_news(world, slot, since))
            continue;
        object_view view = world_view_object(world, slot);
        if (view.holder && !view.jointed)
            view.pose = round_pose(view.pose);
        packed_state_object(out, view.id, &view,
                            scene_socket_name(room->contents.served->scene, view.socket));
        packed_state_extras(extras, view.id, &view);
        count--;
    }
}

// Moves the entries to the end of the state.
static void write_section(byte_buffer *out, packed_section section, byte_buffer *entries) {
    memory_require(!entries->failed);
    packed_state_section(out, section, entries->size);
    buffer_append(out, entries->bytes, entries->size);
    buffer_clear(entries);
}

static void take_state(room *room) {
    room_capture *capture = &room->capture;
    byte_buffer *scratch = &room->context->scratch;
    bool opens = block_builder_turn(&capture->builder);
    if (opens) {
        buffer_clear(scratch);
        write_opening(room, scratch);
        block_builder_add_opening(&capture->builder, scratch);
    }
    uint64_t tick = world_tick(room->contents.world);
    buffer_clear(scratch);
    packed_state_opening(scratch, opens ? tick : tick - capture->last_tick);
    packed_state_you(scratch, &(rig_view){0}, NULL, (proto_value){0});
    write_avatars(room, opens, scratch, &capture->grounds);
    write_objects(room, opens ? capture->first_tick : capture->last_tick, scratch,
                  &capture->extras);
    write_section(scratch, SECTION_GROUNDS, &capture->grounds);
    write_section(scratch, SECTION_OBJECTS, &capture->extras);
    block_builder_add_state(&capture->builder, scratch);
    capture->last_tick = tick;
}

void capture_event(room *room, const room_event *event) {
    if (!room->capture.builder.handle)
        return;
    server_message message = {.kind = SERVER_EVENT, .event = event->message};
    message.event.solver = (proto_value){0};
    byte_buffer *scratch = &room->context->scratch;
    buffer_clear(scratch);
    plain_encode_server(scratch, &message);
    memory_require(!scratch->failed);
    block_builder_add_event(&room->capture.builder, room->stepped, scratch);
}

// ---- Starting and stopping

static void post_header(room *room, recording_handle *handle) {
    block_content header = {.kind = BLOCK_HEADER};
    map_writer notes = writer_map(&header.parts[BLOCK_NOTES]);
    writer_text(&notes, "scene", room->contents.served->scene->description.name);
    writer_text(&notes, SCENE_ARCHIVE_KEY, room->contents.served->version);
    writer_whole(&notes, "started",
                 (uint64_t)((room->context->date_offset + room->stepped) * 1000));
    proto_welcome welcome = welcome_describe(room);
    welcome.scene_url = NULL;
    welcome.send_rate =
        welcome.tick_rate < BLOCK_BUILDER_MOST_RATE ? welcome.tick_rate : BLOCK_BUILDER_MOST_RATE;
    plain_encode_server(&header.parts[BLOCK_BODY],
                        &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    welcome_free(&welcome);
    file_writer_post(handle, &header);
    file_writer_keep_scene(handle, room->contents.served);
}

void capture_start(room *room, recording_handle *handle) {
    uint32_t slots = world_object_count(room->contents.world);
    room->capture =
        (room_capture){.builder = {.handle = handle, .began = room->stepped, .now = room->stepped},
                       .first_tick = world_tick(room->contents.world),
                       .first_slots = memory_zeroed(slots, sizeof(capture_slot)),
                       .slot_count = slots};
    for (object_slot slot = 1; slot <= slots; slot++)
        room->capture.first_slots[slot - 1] = slot_now(room, slot);
    post_header(room, handle);
    take_state(room);
}

void capture_tick(room *room) {
    if (block_builder_advance(&room->capture.builder, room->stepped, count_bodies(room),
                              room->context->tick_rate))
        take_state(room);
}

void capture_stop(room *room, recording_status why) {
    block_builder_advance(&room->capture.builder, room->stepped, 0, room->context->tick_rate);
    take_state(room);
    block_builder_finish(&room->capture.builder, why);
    free(room->capture.first_slots);
    buffer_free(&room->capture.grounds);
    buffer_free(&room->capture.extras);
    room->capture = (room_capture){0};
}
