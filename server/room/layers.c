#include "server/room/layers.h"

#include "world/commands.h"

proto_layers layers_describe(const room_contents *contents) {
    const list *names = &contents->served->scene->description.layers;
    return (proto_layers){(const char *const *)names->items, names->count,
                          world_layers_off(contents->world)};
}

bool layers_execute(room_contents *contents, const proto_command *command, plain_fault *fault) {
    uint32_t layer = scene_find_layer(contents->served->scene, command->name);
    if (!layer)
        return fault_set(fault, ERROR_UNKNOWN_LAYER, "the scene has no layer named %s",
                         command->name);
    layer_blocker blocker;
    if (command_layer(contents->world, layer, command->on, &blocker) == COMMAND_DONE)
        return true;
    if (blocker.user)
        return fault_set(fault, ERROR_BLOCKED,
                         "user %u, or what they hold, is in the way of the layer %s", blocker.user,
                         command->name);
    return fault_set(fault, ERROR_BLOCKED,
                     "object %u is in the way of the layer %s; move or remove it", blocker.object,
                     command->name);
}
