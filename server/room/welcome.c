#include "server/room/welcome.h"

#include <stdlib.h>

#include "server/room/broadcast.h"
#include "server/runtime/memory.h"

// The caller frees the bytes of its objects.
static proto_solver describe_solver(const room *place) {
    size_t size = world_write_objects(place->parts.world, NULL, 0);
    uint8_t *objects = memory_zeroed(size, 1);
    world_write_objects(place->parts.world, objects, size);
    return (proto_solver){
        CATALOG_SOLVER, CATALOG_BAKED, place->parts.setting->solver_version, {objects, size}};
}

proto_welcome welcome_describe(const room *place) {
    const catalog_entry *setting = place->parts.setting;
    const scene *loaded = setting->loaded;
    proto_user *users = memory_zeroed(place->parts.users.count, sizeof *users);
    size_t user_count = 0;
    for (const member *other = place->parts.users.first; other; other = other->next)
        users[user_count++] = (proto_user){other->id, other->name, other->role};

    uint32_t slots = world_object_count(place->parts.world);
    proto_item *objects = memory_zeroed(slots, sizeof *objects);
    size_t object_count = 0;
    for (uint32_t slot = 1; slot <= slots; slot++)
        if (world_view_object(place->parts.world, slot).id)
            objects[object_count++] = herald_item(place, slot);

    return (proto_welcome){.tick_rate = place->context->tick_rate,
                           .send_rate = place->context->send_rate,
                           .scene_name = loaded->description.name,
                           .scene_url = setting->url,
                           .scene_version = setting->layout,
                           .origin = {loaded->origin[0], loaded->origin[1], loaded->origin[2]},
                           .users = users,
                           .user_count = user_count,
                           .objects = objects,
                           .object_count = object_count,
                           .sockets = setting->sockets,
                           .socket_count = loaded->description.socket_count,
                           .zones = setting->zones,
                           .zone_count = loaded->description.zone_count};
}

void welcome_free(proto_welcome *welcome) {
    free((void *)welcome->solver.objects.bytes);
    free((void *)welcome->objects);
    free((void *)welcome->users);
}

void welcome_send(room *place, const member *user, const char *resume) {
    proto_welcome welcome = welcome_describe(place);
    welcome.id = user->id;
    welcome.resume = resume;
    welcome.recording = *place->parts.recording.text ? place->parts.recording.text : NULL;
    welcome.fence = place->held ? place->held->fence : 0;
    if (user->link->packed)
        welcome.solver = describe_solver(place);
    herald_send(place, user, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome});
    welcome_free(&welcome);
}
