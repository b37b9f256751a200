#include "server/room/report.h"

#include <stdlib.h>
#include <string.h>

#include "proto/from_view.h"
#include "server/room/snapshot.h"
#include "server/runtime/memory.h"

static report begin(const room_state *state, size_t users, size_t objects) {
    return (report){.served = state->served,
                    .tick = world_tick(state->world),
                    .recording = state->recording,
                    .users = memory_zeroed(users, sizeof(reported_user)),
                    .objects = memory_zeroed(objects, sizeof(reported_object))};
}

static void add_object(report *taken, const world *world, uint32_t slot) {
    object_view view = world_view_object(world, slot);
    if (!view.id)
        return;
    object_info_view known = world_view_info(world, slot);
    taken->objects[taken->object_count++] =
        (reported_object){.now = snapshot_object(world, taken->served->scene, slot),
                          .source = known.source,
                          .own_name = known.spawned ? memory_format("%s", known.name) : NULL,
                          .socket = view.socket,
                          .locked = view.locked,
                          .zones = world_object_zones(world, slot)};
}

static void add_user(report *taken, const world *world, const room_member *member) {
    reported_user *added = &taken->users[taken->user_count++];
    *added = (reported_user){
        .id = member->id, .role = member->role, .connected = member->channel != NULL};
    memcpy(added->name, member->name, sizeof added->name);
    memcpy(added->subject, member->subject, sizeof added->subject);
    if (member->role == ROLE_SPECTATOR)
        return;
    avatar_view view;
    world_view_avatar(world, member->id, &view);
    proto_avatar body;
    proto_avatar_from_view(&body, &view, DETAIL_WRIST, taken->served->scene->origin);
    memcpy(added->head, body.head, sizeof added->head);
    memcpy(added->feet, body.feet, sizeof added->feet);
    for (int side = 0; side < HAND_SIDES; side++)
        added->holding[side] = body.hands[side].holding;
    added->zones = world_user_zones(world, member->id);
}

report report_room(const room_state *state) {
    uint32_t slots = world_object_count(state->world);
    report taken = begin(state, state->users.count, slots);
    // Those who are leaving count until the next step, since they may still hold things.
    for (const room_member *member = state->users.first; member; member = member->next)
        add_user(&taken, state->world, member);
    for (uint32_t slot = 1; slot <= slots; slot++)
        add_object(&taken, state->world, slot);
    return taken;
}

report report_object(const room_state *state, uint32_t id) {
    report taken = begin(state, 0, 1);
    add_object(&taken, state->world, world_object_slot(state->world, id));
    return taken;
}

report report_user(const room_state *state, uint32_t id) {
    report taken = begin(state, 1, 0);
    add_user(&taken, state->world, roster_find(&state->users, id));
    return taken;
}

void report_free(report *taken) {
    for (size_t i = 0; i < taken->object_count; i++)
        free(taken->objects[i].own_name);
    free(taken->objects);
    free(taken->users);
    *taken = (report){0};
}
