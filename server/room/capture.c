#include "server/room/capture.h"

#include <math.h>
#include <stdlib.h>

#include "proto/writer.h"
#include "server/room/broadcast.h"
#include "server/room/welcome.h"
#include "server/runtime/memory.h"

// A held object is rounded to these parts of a metre and of a quaternion, well within the error of
// the fingers on it. The bits that are left are zeros, which compress.
#define POSITION_STEPS 2048.0F
#define ROTATION_STEPS 2048.0F

typedef struct camera_slot {
    uint32_t id;
    bool locked;
} camera_slot;

static camera_slot slot_now(const room *place, uint32_t slot) {
    object_view view = world_view_object(place->parts.world, slot);
    return (camera_slot){view.id, view.locked};
}

static camera_slot slot_at_first(const room *place, uint32_t slot) {
    const room_camera *camera = &place->camera;
    return slot <= camera->slot_count ? camera->first_slots[slot - 1] : (camera_slot){0};
}

// ---- The opening

static bool is_removed(const room *place, uint32_t slot) {
    uint32_t first = slot_at_first(place, slot).id;
    return first && first != slot_now(place, slot).id;
}

static bool is_new(const room *place, uint32_t slot) {
    camera_slot first = slot_at_first(place, slot);
    camera_slot now = slot_now(place, slot);
    return now.id && (now.id != first.id || now.locked != first.locked);
}

static void write_opening(const room *place, byte_buffer *out) {
    map_writer map = writer_message(out, "opening");
    writer_key(&map, "users");
    writer_put_array(out, place->parts.users.count);
    for (const member *user = place->parts.users.first; user; user = user->next)
        plain_put_user(out, &(proto_user){user->id, user->name, user->role});

    uint32_t slots = world_object_count(place->parts.world);
    size_t removed = 0;
    size_t added = 0;
    for (uint32_t slot = 1; slot <= slots; slot++) {
        removed += is_removed(place, slot);
        added += is_new(place, slot);
    }
    writer_key(&map, "removed");
    writer_put_array(out, removed);
    for (uint32_t slot = 1; removed && slot <= slots; slot++)
        if (is_removed(place, slot))
            writer_put_whole(out, slot_at_first(place, slot).id);
    writer_key(&map, "objects");
    writer_put_array(out, added);
    for (uint32_t slot = 1; added && slot <= slots; slot++) {
        if (is_new(place, slot)) {
            proto_item item = herald_item(place, slot);
            plain_put_item(out, &item);
        }
    }
}

// ---- A state

static size_t count_bodies(const room *place) {
    size_t count = 0;
    for (const member *user = place->parts.users.first; user; user = user->next)
        count += user->role != ROLE_SPECTATOR;
    return count;
}

static void write_avatars(const room *place, bool opens, byte_buffer *out) {
    packed_state_count(out, count_bodies(place));
    uint32_t last = 0;
    for (member *user = place->parts.users.first; user; user = user->next) {
        if (user->role == ROLE_SPECTATOR)
            continue;
        bool links = user->recorded && !opens;
        packed_state_entry(out, user->id - last, links ? ENTRY_LINK : ENTRY_KEYFRAME);
        last = user->id;
        avatar_view view;
        world_view_avatar(place->parts.world, user->id, &view);
        size_t start = out->size;
        chain_advance(&user->recorded_chain, &view, out);
        user->recorded = true;
        if (!links) {
            out->size = start;
            chain_write_keyframe(&user->recorded_chain, out);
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

static bool has_news(const world *source, uint32_t slot, uint64_t since) {
    return world_object_changed(source, slot) > since && world_view_object(source, slot).id;
}

static void write_objects(const room *place, uint64_t since, byte_buffer *out) {
    const world *source = place->parts.world;
    uint32_t slots = world_objects_changed(source) > since ? world_object_count(source) : 0;
    size_t count = 0;
    for (uint32_t slot = 1; slot <= slots; slot++)
        count += has_news(source, slot, since);
    packed_state_count(out, count);
    for (uint32_t slot = 1; count && slot <= slots; slot++) {
        if (!has_news(source, slot, since))
            continue;
        object_view view = world_view_object(source, slot);
        if (view.holder && !view.jointed)
            view.pose = round_pose(view.pose);
        packed_state_object(out, view.id, &view,
                            scene_socket_name(place->parts.setting->loaded, view.socket));
        count--;
    }
}

static void take_state(room *place) {
    room_camera *camera = &place->camera;
    byte_buffer *scratch = &place->context->scratch;
    bool opens = reel_turn(&camera->film);
    if (opens) {
        buffer_clear(scratch);
        write_opening(place, scratch);
        reel_add_opening(&camera->film, scratch);
    }
    uint64_t tick = world_tick(place->parts.world);
    buffer_clear(scratch);
    packed_state_opening(scratch, opens ? tick : tick - camera->last_tick);
    packed_state_you(scratch, &(rig_view){0}, NULL, (proto_value){0});
    write_avatars(place, opens, scratch);
    write_objects(place, opens ? camera->first_tick : camera->last_tick, scratch);
    reel_add_state(&camera->film, scratch);
    camera->last_tick = tick;
}

// ---- Starting and stopping

static void post_header(const room *place, tape *blank) {
    block_draft header = {.kind = BLOCK_HEADER};
    map_writer notes = writer_map(&header.parts[BLOCK_NOTES]);
    writer_text(&notes, "scene", place->parts.setting->loaded->description.name);
    writer_whole(&notes, "started", (uint64_t)((place->context->epoch + place->stepped) * 1000));
    proto_welcome welcome = welcome_describe(place);
    welcome.scene_url = NULL;
    welcome.send_rate = welcome.tick_rate < REEL_MOST_RATE ? welcome.tick_rate : REEL_MOST_RATE;
    plain_encode_server(&header.parts[BLOCK_BODY],
                        &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    welcome_free(&welcome);
    tape_post(blank, &header);
}

void camera_start(room *place, tape *blank) {
    uint32_t slots = world_object_count(place->parts.world);
    place->camera =
        (room_camera){.film = {.tape = blank, .began = place->stepped, .now = place->stepped},
                      .first_tick = world_tick(place->parts.world),
                      .first_slots = memory_zeroed(slots, sizeof(camera_slot)),
                      .slot_count = slots};
    for (uint32_t slot = 1; slot <= slots; slot++)
        place->camera.first_slots[slot - 1] = slot_now(place, slot);
    post_header(place, blank);
    take_state(place);
}

void camera_tick(room *place) {
    if (reel_advance(&place->camera.film, place->stepped, count_bodies(place),
                     place->context->tick_rate))
        take_state(place);
}

void camera_stop(room *place, tape_verdict why) {
    reel_advance(&place->camera.film, place->stepped, 0, place->context->tick_rate);
    take_state(place);
    reel_finish(&place->camera.film, why);
    free(place->camera.first_slots);
    place->camera = (room_camera){0};
}
