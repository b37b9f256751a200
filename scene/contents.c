#include "scene/contents.h"

#include <stdlib.h>

pose contents_place_of(const contents *things, uint32_t id) {
    const placement *place = &things->loaded->description.objects[id - 1].place;
    return scene_pose(things->loaded, place->position, place->rotation);
}

static loose_listener object_moved;

bool contents_open(contents *things, const scene *loaded) {
    const source_object *sources = loaded->description.objects;
    uint32_t count = (uint32_t)loaded->description.object_count;
    *things = (contents){.loaded = loaded,
                         .all = {.baked = loaded->baked,
                                 .objects = calloc(count + 1, sizeof(object_state)),
                                 .object_count = count,
                                 .strips = calloc(strips_groups_for(count), sizeof(strip_group))},
                         .events = LIST_OF(step_event),
                         .stamp = 1,
                         .changed = calloc(count + 1, sizeof(uint64_t))};
    if (!things->all.objects || !things->all.strips || !things->changed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        things->all.objects[i] = (object_state){.shape = (uint32_t)sources[i].mesh,
                                                .solid = sources[i].collider != COLLIDER_NONE,
                                                .pushable = sources[i].push};
        object_move(things->all, i + 1, contents_place_of(things, i + 1));
    }
    if (!joints_fit(&things->joints, &things->all, sources) ||
        !sockets_open(&things->sockets, loaded, things->all))
        return false;
    things->falling = loose_create(things->all, sources, object_moved, things);
    return things->falling;
}

void contents_close(contents *things) {
    list_free(&things->events);
    loose_free(things->falling);
    joints_free(&things->joints);
    sockets_close(&things->sockets);
    free(things->all.objects);
    free(things->all.strips);
    free(things->changed);
}

void contents_record(contents *things, step_event event) {
    step_event *added = list_add(&things->events, 1);
    if (added)
        *added = event;
}

void contents_mark_changed(contents *things, uint32_t object) {
    things->any_changed = things->changed[object - 1] = things->stamp;
}

static void record_socket(contents *things, step_event cause, event_kind kind, uint32_t socket) {
    cause.kind = kind;
    cause.reason = REASON_NONE;
    cause.socket = socket;
    if (socket)
        contents_record(things, cause);
}

void contents_take(contents *things, const step_event *grab) {
    record_socket(things, *grab, EVENT_UNSOCKET, sockets_vacate(&things->sockets, grab->object));
    loose_take(things->falling, grab->object);
    contents_mark_changed(things, grab->object);
}

void contents_release(contents *things, const step_event *release, vec3 eyes) {
    uint32_t object = release->object;
    if (release->reason == REASON_OPENED)
        record_socket(things, *release, EVENT_SOCKET,
                      sockets_offer(&things->sockets, object, eyes));
    loose_release(things->falling, object);
    contents_mark_changed(things, object);
}

static void follow_hand(contents *things, const user_state *user, hand_side side, float seconds) {
    const hand *used = &user->hands[side];
    if (used->moved) {
        contents_mark_changed(things, used->moved);
        if (side == HAND_LEFT || used->moved != user->hands[HAND_LEFT].moved)
            loose_follow(things->falling, used->moved,
                         quat_rotate(user->rig.frame.rotation, used->device.velocity), seconds);
        event_reason stop = joints_arrival(&things->joints, things->all, used->moved);
        if (stop != REASON_NONE)
            contents_record(things, (step_event){.kind = EVENT_STOP,
                                                 .reason = stop,
                                                 .user = user->id,
                                                 .object = used->moved,
                                                 .hand = side});
    }
    if (used->struck.object)
        loose_strike(things->falling, &used->struck, side, seconds);
}

void contents_follow(contents *things, const user_state *user, float seconds) {
    follow_hand(things, user, HAND_LEFT, seconds);
    follow_hand(things, user, HAND_RIGHT, seconds);
}

static void object_moved(uint32_t object, bool lost, void *context) {
    contents *things = context;
    contents_mark_changed(things, object);
    if (!lost)
        return;
    step_event back = {.kind = EVENT_RESPAWN, .object = object};
    contents_record(things, back);
    record_socket(things, back, EVENT_SOCKET, sockets_restore(&things->sockets, object));
    loose_return(things->falling, object, contents_place_of(things, object));
}

void contents_step(contents *things, float seconds) {
    loose_step(things->falling, seconds);
}
