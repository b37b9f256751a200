#include "server/room/report.h"

#include <stdlib.h>
#include <string.h>

#include "proto/from_view.h"
#include "server/room/layers.h"
#include "server/room/snapshot.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

static report begin(const room_contents *contents, size_t users, size_t objects) {
    return (report){.served = served_scene_retain(contents->served),
                    .tick = world_tick(contents->world),
                    .recording = contents->recording,
                    .layers = layers_describe(contents),
                    .users = memory_zeroed(users, sizeof(reported_user)),
                    .objects = memory_zeroed(objects, sizeof(reported_object))};
}

static void add_object(report *report, const world *world, object_slot slot) {
    object_view view = world_view_object(world, slot);
    if (!view.id)
        return;
    object_info_view known = world_view_info(world, slot);
    report->objects[report->object_count++] =
        (reported_object){.now = snapshot_object(world, report->served->scene, slot),
                          .source = known.source,
                          .own_name = known.spawned ? memory_format("%s", known.name) : NULL,
                          .socket = view.socket,
                          .parent = world_object_parent(world, slot),
                          .locked = view.locked,
                          .zones = world_object_zones(world, slot)};
}

static void add_user(report *report, const world *world, const room_member *member) {
    reported_user *added = &report->users[report->user_count++];
    *added = (reported_user){
        .id = member->id, .role = member->role, .connected = member->channel != NULL};
    memcpy(added->name, member->name, sizeof added->name);
    memcpy(added->subject, member->subject, sizeof added->subject);
    if (member->role == ROLE_SPECTATOR)
        return;
    avatar_view view;
    world_view_avatar(world, member->id, &view);
    proto_avatar body;
    proto_avatar_from_view(&body, &view, DETAIL_WRIST, report->served->scene->origin);
    memcpy(added->head, body.head, sizeof added->head);
    memcpy(added->feet, body.feet, sizeof added->feet);
    for (int side = 0; side < HAND_SIDES; side++)
        added->holding[side] = body.hands[side].holding;
    added->ground = body.ground;
    added->zones = world_user_zones(world, member->id);
}

report report_room(const room_contents *contents) {
    uint32_t slots = world_object_count(contents->world);
    report report = begin(contents, contents->users.count, slots);
    // Those who are leaving count until the next step, since they may still hold things.
    for (const room_member *member = contents->users.first; member; member = member->next)
        add_user(&report, contents->world, member);
    for (object_slot slot = 1; slot <= slots; slot++)
        add_object(&report, contents->world, slot);
    for (size_t i = 0; i < contents->orphans.kept.count; i++) {
        const orphan *each = orphan_at(&contents->orphans.kept, i);
        orphans_add(&report.orphans, &each->object, each->is_layer);
    }
    return report;
}

report report_object(const room_contents *contents, object_id id) {
    report report = begin(contents, 0, 1);
    add_object(&report, contents->world, world_object_slot(contents->world, id));
    return report;
}

report report_user(const room_contents *contents, user_id id) {
    report report = begin(contents, 1, 0);
    add_user(&report, contents->world, roster_find(&contents->users, id));
    return report;
}

bool report_saved(const byte_buffer *saved, const catalog *scenes, bool awake, report *report,
                  failure *error) {
    room_contents contents = {0};
    bool read =
        saved_room_read(saved, scenes, (save_time){.date_offset = clock_date()}, &contents, error);
    if (read) {
        saved_room_drop_expired(&contents, 0);
        *report = report_room(&contents);
        reported_user *user = report->users;
        for (const room_member *member = contents.users.first; member; member = member->next)
            (user++)->connected = member->was_connected && awake;
    }
    room_contents_free(&contents);
    return read;
}

void report_free(report *report) {
    for (size_t i = 0; i < report->object_count; i++)
        free(report->objects[i].own_name);
    free(report->objects);
    free(report->users);
    orphans_free_list(&report->orphans);
    served_scene_release(report->served);
    memset(report, 0, sizeof *report);
}
