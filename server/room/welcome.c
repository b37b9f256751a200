#include "server/room/welcome.h"

#include <stdlib.h>

#include "server/room/broadcast.h"
#include "server/room/layers.h"
#include "server/runtime/memory.h"

enum { KEEP_SECONDS = 2 }; // The list of objects, after the last `welcome`.

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *room) {
    size_t size = world_write_objects(room->contents.world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(room->contents.world, objects, size);
    const served_scene *served = room->contents.served;
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, served->solver_version, {objects, size}, served->parts_url};
}

typedef struct {
    object_id id, parent;
    span bytes;
} listed_item;

// Brings the room's encoded list up to date, and returns how many objects it has. Only those that
// have changed are encoded again.
static size_t list_objects(room *room) {
    const world *world = room->contents.world;
    welcome_cache *cache = &room->welcomed;
    uint32_t slots = world_object_count(world);
    memory_require(list_lengthen(&cache->items, slots, sizeof(listed_item)));
    byte_buffer bytes = {0};
    size_t count = 0;
    for (object_slot slot = 1; slot <= slots; slot++) {
        listed_item *known = (listed_item *)cache->items.items + slot - 1;
        listed_item item = {world_object_id(world, slot),
                            world_object_parent(world, slot),
                            {(uint32_t)bytes.size, 0}};
        if (item.id && item.id == known->id && item.parent == known->parent &&
            world_object_changed(world, slot) <= cache->tick) {
            buffer_append(&bytes, cache->bytes.bytes + known->bytes.start,
                          known->bytes.end - known->bytes.start);
        } else if (item.id) {
            proto_item described = snapshot_item(world, room->contents.served, slot);
            plain_put_item(&bytes, &described);
        }
        item.bytes.end = (uint32_t)bytes.size;
        *known = item;
        count += item.id != 0;
    }
    memory_require(!bytes.failed);
    buffer_free(&cache->bytes);
    cache->bytes = bytes;
    cache->tick = world_tick(world);
    return count;
}

void welcome_forget(room *room) {
    buffer_free(&room->welcomed.bytes);
    list_free(&room->welcomed.items);
    room->welcomed = (welcome_cache){0};
}

void welcome_expire(room *room) {
    if (room->welcomed.items.count && world_tick(room->contents.world) - room->welcomed.tick >
                                          (uint64_t)KEEP_SECONDS * room->context->tick_rate)
        welcome_forget(room);
}

proto_welcome welcome_describe(room *room) {
    const served_scene *served = room->contents.served;
    const scene *scene = served->scene;
    proto_user *users = memory_zeroed(room->contents.users.count, sizeof *users);
    size_t user_count = 0;
    for (const room_member *other = room->contents.users.first; other; other = other->next)
        users[user_count++] = (proto_user){other->id, other->name, other->role};

    size_t object_count = list_objects(room);
    return (proto_welcome){
        .tick_rate = room->context->tick_rate,
        .send_rate = room->context->send_rate,
        .scene_name = scene->description.name,
        .scene_url = served->url,
        .scene_version = served->layout,
        .origin = {scene->origin[0], scene->origin[1], scene->origin[2]},
        .strength = scene->description.walk.strength,
        .users = users,
        .user_count = user_count,
        .encoded_objects = {room->welcomed.bytes.bytes, room->welcomed.bytes.size},
        .object_count = object_count,
        .sockets = served->sockets,
        .socket_count = scene->description.socket_count,
        .layers = layers_describe(&room->contents),
        .zones = served->zones,
        .zone_count = scene->description.zone_count};
}

void welcome_free(proto_welcome *welcome) {
    free((void *)welcome->solver.objects.bytes);
    free((void *)welcome->users);
}

void welcome_send(room *room, const room_member *member) {
    proto_welcome welcome = welcome_describe(room);
    welcome.id = member->id;
    welcome.resume = member->secret;
    welcome.recording = *room->contents.recording.text ? room->contents.recording.text : NULL;
    welcome.fence = room->lease->fence;
    if (member->channel->packed)
        welcome.solver = describe_solver(room);
    broadcast_to_one(room, member, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    room_note_sent(room, 1, welcome.encoded_objects.size + welcome.solver.objects.size);
    welcome_free(&welcome);
}
