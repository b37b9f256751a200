#include "server/room/welcome.h"

#include <stdlib.h>

#include "server/room/broadcast.h"
#include "server/runtime/memory.h"

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *room) {
    size_t size = world_write_objects(room->state.world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(room->state.world, objects, size);
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, room->state.served->solver_version, {objects, size}};
}

proto_welcome welcome_describe(const room *room) {
    const served_scene *served = room->state.served;
    const scene *scene = served->scene;
    proto_user *users = memory_zeroed(room->state.users.count, sizeof *users);
    size_t user_count = 0;
    for (const room_member *other = room->state.users.first; other; other = other->next)
        users[user_count++] = (proto_user){other->id, other->name, other->role};

    uint32_t slots = world_object_count(room->state.world);
    proto_item *objects = memory_zeroed(slots, sizeof *objects);
    size_t object_count = 0;
    for (uint32_t slot = 1; slot <= slots; slot++)
        if (world_view_object(room->state.world, slot).id)
            objects[object_count++] = broadcast_item(room, slot);

    return (proto_welcome){.tick_rate = room->context->tick_rate,
                           .send_rate = room->context->send_rate,
                           .scene_name = scene->description.name,
                           .scene_url = served->url,
                           .scene_version = served->layout,
                           .origin = {scene->origin[0], scene->origin[1], scene->origin[2]},
                           .users = users,
                           .user_count = user_count,
                           .objects = objects,
                           .object_count = object_count,
                           .sockets = served->sockets,
                           .socket_count = scene->description.socket_count,
                           .zones = served->zones,
                           .zone_count = scene->description.zone_count};
}

void welcome_free(proto_welcome *welcome) {
    free((void *)welcome->solver.objects.bytes);
    free((void *)welcome->objects);
    free((void *)welcome->users);
}

void welcome_send(room *room, const room_member *member, const char *resume) {
    proto_welcome welcome = welcome_describe(room);
    welcome.id = member->id;
    welcome.resume = resume;
    welcome.recording = *room->state.recording.text ? room->state.recording.text : NULL;
    welcome.fence = room->held ? room->held->fence : 0;
    if (member->channel->packed)
        welcome.solver = describe_solver(room);
    broadcast_send(room, member, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    welcome_free(&welcome);
}
