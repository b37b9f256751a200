#include "server/room/welcome.h"

#include <stdlib.h>

#include "server/room/broadcast.h"
#include "server/room/layers.h"
#include "server/runtime/memory.h"

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *room) {
    size_t size = world_write_objects(room->contents.world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(room->contents.world, objects, size);
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, room->contents.served->solver_version, {objects, size}};
}

proto_welcome welcome_describe(const room *room) {
    const served_scene *served = room->contents.served;
    const scene *scene = served->scene;
    proto_user *users = memory_zeroed(room->contents.users.count, sizeof *users);
    size_t user_count = 0;
    for (const room_member *other = room->contents.users.first; other; other = other->next)
        users[user_count++] = (proto_user){other->id, other->name, other->role};

    uint32_t slots = world_object_count(room->contents.world);
    proto_item *objects = memory_zeroed(slots, sizeof *objects);
    size_t object_count = 0;
    for (object_slot slot = 1; slot <= slots; slot++)
        if (world_view_object(room->contents.world, slot).id)
            objects[object_count++] =
                snapshot_item(room->contents.world, room->contents.served, slot);

    return (proto_welcome){.tick_rate = room->context->tick_rate,
                           .send_rate = room->context->send_rate,
                           .scene_name = scene->description.name,
                           .scene_url = served->url,
                           .scene_version = served->layout,
                           .origin = {scene->origin[0], scene->origin[1], scene->origin[2]},
                           .strength = scene->description.walk.strength,
                           .users = users,
                           .user_count = user_count,
                           .objects = objects,
                           .object_count = object_count,
                           .sockets = served->sockets,
                           .socket_count = scene->description.socket_count,
                           .layers = layers_describe(&room->contents),
                           .zones = served->zones,
                           .zone_count = scene->description.zone_count};
}

void welcome_free(proto_welcome *welcome) {
    free((void *)welcome->solver.objects.bytes);
    free((void *)welcome->objects);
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
    welcome_free(&welcome);
}
