#include "world/objects.h"

#include <stdlib.h>
#include <string.h>

#include "collision/object/riders.h"
#include "world/dynamics/pushing.h"
#include "world/dynamics/riding.h"

static loose_listener object_moved;

static float authored_mass(object_slot slot, void *context) {
    const contents *things = context;
    return (float)things->items[slot - 1].source->mass;
}

// Makes the object in a slot as its info has it, at its home.
static void contents_start_object(contents *things, object_slot slot, object_id id) {
    const item *known = &things->items[slot - 1];
    const source_object *source = known->source;
    object_state *object = object_at(things->all, slot);
    // The index goes by where it last was, and a hand by its count of moves.
    *object = (object_state){.centre = object->centre,
                             .radius = object->radius,
                             .moves = object->moves,
                             .joint = object->joint,
                             .id = id,
                             .shape = (uint32_t)source->mesh,
                             .solid = id && source->collider != COLLIDER_NONE,
                             .pushable = source->push};
    object_move(things->all, slot, known->home);
    if (object->joint)
        joints_fit(&things->joints, things->all, slot, &source->joint);
}

static bool start_objects(contents *things) {
    for (object_slot slot = 1; slot <= things->all.object_count; slot++) {
        const source_object *source = &things->loaded->description.objects[slot - 1];
        things->items[slot - 1] =
            (item){.source = source,
                   .home = scene_pose(things->loaded, source->placement.position,
                                      source->placement.rotation)};
        if (source->joint.type != JOINT_NONE && !joints_add(&things->joints, &things->all, slot))
            return false;
        contents_start_object(things, slot, source->absent ? NO_OBJECT_ID : (object_id)slot);
        contents_find_zones(things, slot, false);
    }
    things->events.count = 0; // To start in a zone is not to enter it.
    return true;
}

// Lengthens the lists that have an element for each object.
static bool fit_lists(contents *things, uint32_t count) {
    bool fits = list_lengthen(&things->state_list, count, sizeof(object_state)) &&
                list_lengthen(&things->item_list, count, sizeof(item)) &&
                list_lengthen(&things->strip_list, strips_groups_for(count), sizeof(strip_group));
    things->all.objects = things->state_list.items;
    things->items = things->item_list.items;
    things->all.strips = things->strip_list.items;
    return fits;
}

bool contents_open(contents *things, const scene *scene) {
    uint32_t count = (uint32_t)scene->description.object_count;
    *things =
        (contents){.loaded = scene,
                   .all = {.baked = scene->baked, .object_count = count},
                   .last_id = (object_id)SCENE_MAX_OBJECTS, // No edit to the scene can reach these.
                   .events = LIST_OF(step_event),
                   .stamp = 1};
    if (!fit_lists(things, count) || !zones_open(&things->zones, scene) || !start_objects(things) ||
        !sockets_open(&things->sockets, scene, things->all, things->items))
        return false;
    things->falling = loose_create(things->all, object_moved, authored_mass, things);
    return things->falling;
}

void contents_close(contents *things) {
    list_free(&things->events);
    loose_free(things->falling);
    joints_free(&things->joints);
    sockets_close(&things->sockets);
    zones_close(&things->zones);
    for (uint32_t i = 0; things->items && i < things->all.object_count; i++)
        free(things->items[i].own_name);
    list_free(&things->state_list);
    list_free(&things->item_list);
    list_free(&things->strip_list);
}

static bool rebind(contents *things, uint32_t capacity) {
    things->sockets.all = things->all;
    things->sockets.items = things->items;
    return loose_rebind(things->falling, things->all, capacity);
}

// Adds a slot with no object in it, and returns it; or 0 when out of memory.
static object_slot contents_grow(contents *things, bool jointed) {
    collision_world *all = &things->all;
    uint32_t had = all->object_count;
    bool grown = fit_lists(things, had + 1);
    grown =
        rebind(things, had + 1) && grown && (!jointed || joints_add(&things->joints, all, had + 1));
    all->object_count += grown;
    rebind(things, had + 1); // It has that room already.
    return grown ? had + 1 : 0;
}

void contents_record(contents *things, step_event event) {
    step_event *added = list_add(&things->events, 1);

    event.object = object_id_of(things->all, event.slot);
    if (added)
        *added = event;
}

void contents_mark_changed(contents *things, object_slot slot) {
    things->any_changed = things->items[slot - 1].changed = things->stamp;
}

void contents_record_socket(contents *things, step_event cause, event_kind kind, uint32_t socket) {
    cause.kind = kind;
    cause.reason = REASON_NONE;
    cause.socket = socket;
    if (socket)
        contents_record(things, cause);
}

static void record_zones(contents *things, step_event subject, event_kind kind,
                         const zone_marks *in, const zone_marks *but_not_in) {
    subject.kind = kind;
    for (uint32_t word = 0; word < SCENE_MAX_ZONES / 64; word++) {
        for (uint64_t bits = in->words[word] & ~but_not_in->words[word]; bits; bits &= bits - 1) {
            subject.zone = 64 * word + (uint32_t)__builtin_ctzll(bits) + 1;
            contents_record(things, subject);
        }
    }
}

void contents_change_zones(contents *things, step_event subject, zone_marks *marks,
                           zone_marks now) {
    record_zones(things, subject, EVENT_LEAVE, marks, &now);
    record_zones(things, subject, EVENT_ENTER, &now, marks);
    *marks = now;
}

void contents_find_zones(contents *things, object_slot slot, bool travelled) {
    item *known = &things->items[slot - 1];
    const object_state *object = object_at(things->all, slot);
    if (things->zones.count == 0 || !object->id)
        return;
    step_event subject = {.slot = slot};
    if (travelled)
        contents_change_zones(
            things, subject, &known->zones,
            zones_meeting(&things->zones, known->seen_at, object->centre, &known->zones));
    known->seen_at = object->centre;
    contents_change_zones(
        things, subject, &known->zones,
        zones_meeting(&things->zones, object->centre, object->centre, &known->zones));
}

void contents_take(contents *things, const step_event *grab) {
    contents_record_socket(things, *grab, EVENT_UNSOCKET,
                           sockets_vacate(&things->sockets, grab->slot));
    loose_take(things->falling, grab->slot);
    contents_mark_changed(things, grab->slot);
}

void contents_release(contents *things, const step_event *release, vec3 eyes) {
    object_slot slot = release->slot;
    if (release->reason == REASON_OPENED)
        contents_record_socket(things, *release, EVENT_SOCKET,
                               sockets_offer(&things->sockets, slot, eyes));
    loose_release(things->falling, slot);
    contents_mark_changed(things, slot);
}

static void follow_hand(contents *things, const user_state *user, hand_side side, float seconds) {
    const hand *used = &user->hands[side];
    vec3 effort = quat_rotate(user->rig.frame.rotation, used->device.velocity);
    loose_follow_hand(things->falling, carrier_of_hand(user->id, side), effort, seconds);
    if (used->moved) {
        contents_mark_changed(things, used->moved);
        if (side == HAND_LEFT || used->moved != user->hands[HAND_LEFT].moved)
            loose_follow(things->falling, used->moved, effort, seconds);
        event_reason stop = joints_arrival(&things->joints, things->all, used->moved);
        if (stop != REASON_NONE)
            contents_record(things, (step_event){.kind = EVENT_STOP,
                                                 .reason = stop,
                                                 .user = user->id,
                                                 .slot = used->moved,
                                                 .hand = side});
    }
    if (used->struck.object)
        loose_strike(things->falling, &used->struck, side, seconds);
}

void contents_follow(contents *things, const user_state *user, float seconds) {
    follow_hand(things, user, HAND_LEFT, seconds);
    follow_hand(things, user, HAND_RIGHT, seconds);
}

static void object_moved(object_slot slot, bool lost, void *context) {
    contents *things = context;
    contents_mark_changed(things, slot);
    if (!lost)
        return;
    step_event back = {.kind = EVENT_RESPAWN, .slot = slot};
    contents_record(things, back);
    contents_record_socket(things, back, EVENT_SOCKET, sockets_restore(&things->sockets, slot));
    loose_return(things->falling, slot, things->items[slot - 1].home);
    contents_find_zones(things, slot, false);
}

void contents_step(contents *things, float seconds) {
    loose_step(things->falling, seconds);
    if (things->zones.count == 0 || things->any_changed != things->stamp)
        return;
    for (object_slot slot = 1; slot <= things->all.object_count; slot++) {
        const object_state *object = object_at(things->all, slot);
        // What came along in a hand on a teleport did not cross what lies between.
        if (things->items[slot - 1].changed == things->stamp)
            contents_find_zones(things, slot, !object->holder && !carrier_is_hand(object->carrier));
    }
}

bool stock_has_name(const contents *things, const char *name) {
    for (uint32_t i = 0; i < things->all.object_count; i++)
        if (things->all.objects[i].id && strcmp(item_name(&things->items[i]), name) == 0)
            return true;
    return false;
}

// A slot keeps its joint, so only an object of the same kind can have it next.
static object_slot find_free_slot(const contents *things, const source_object *source) {
    size_t first = things->loaded->description.object_count + 1;
    for (object_slot slot = (uint32_t)first; slot <= things->all.object_count; slot++) {
        const object_state *object = object_at(things->all, slot);
        if (!object->id && (object->joint != 0) == (source->joint.type != JOINT_NONE))
            return slot;
    }
    return 0;
}

bool stock_has_space(const contents *things, const source_object *source) {
    return things->last_id < UINT32_MAX &&
           (things->all.object_count < SCENE_MAX_OBJECTS || find_free_slot(things, source));
}

object_slot stock_add(contents *things, const source_object *source, const char *name, object_id id,
                      pose at) {
    object_slot slot = find_free_slot(things, source);
    char *own_name = strdup(name);
    if (!slot && own_name && things->all.object_count < SCENE_MAX_OBJECTS)
        slot = contents_grow(things, source->joint.type != JOINT_NONE);
    if (!slot || !own_name) {
        free(own_name);
        return 0;
    }
    free(things->items[slot - 1].own_name);
    things->items[slot - 1] = (item){.source = source, .own_name = own_name, .home = at};
    things->last_id = id > things->last_id ? id : things->last_id;
    contents_start_object(things, slot, id);
    loose_put(things->falling, slot);
    contents_mark_changed(things, slot);
    return slot;
}

void stock_lift(contents *things, object_slot slot) {
    contents_record_socket(things, (step_event){.slot = slot}, EVENT_UNSOCKET,
                           sockets_vacate(&things->sockets, slot));
    loose_lift(things->falling, slot);
}

void stock_move(contents *things, object_slot slot, pose to) {
    object_state *object = object_at(things->all, slot);
    if (!object->joint) {
        object_move(things->all, slot, to);
        return;
    }
    item *known = &things->items[slot - 1];
    object_state before = *object;
    known->home = pose_compose(to, pose_relative(before.pose, known->home));
    known->home.rotation = quat_unit(known->home.rotation);
    object_move(things->all, slot, known->home);
    joints_fit(&things->joints, things->all, slot, &known->source->joint);
    joints_set(&things->joints, things->all, slot, before.value);
    object->locked = before.locked;
}

void stock_put_down(contents *things, object_slot slot, bool falls) {
    const object_state *object = object_at(things->all, slot);
    contents_record_socket(things, (step_event){.slot = slot}, EVENT_SOCKET,
                           sockets_offer(&things->sockets, slot, object->centre));
    loose_put(things->falling, slot);
    if (falls)
        loose_release(things->falling, slot);
    contents_find_zones(things, slot, false);
}

void stock_take_out(contents *things, object_slot slot) {
    object_state *object = object_at(things->all, slot);
    object->id = 0;
    object->solid = false;
    contents_mark_changed(things, slot);
}

void stock_reset(contents *things) {
    uint32_t count = (uint32_t)things->loaded->description.object_count;
    loose_clear(things->falling);
    for (object_slot slot = 1; slot <= count; slot++) {
        item *known = &things->items[slot - 1];
        const object_state *object = object_at(things->all, slot);
        if (!known->changed || known->source->absent)
            continue;
        object_state before = *object;
        sockets_vacate(&things->sockets, slot);
        contents_start_object(things, slot, (object_id)slot);
        known->steered = false;
        contents_mark_changed(things, slot);
        if (!before.id)
            contents_record(things, (step_event){.kind = EVENT_ADDED, .slot = slot});
        else if (before.locked != object->locked)
            contents_record(
                things,
                (step_event){.kind = object->locked ? EVENT_LOCKED : EVENT_UNLOCKED, .slot = slot});
    }
    for (object_slot slot = 1; slot <= count; slot++) {
        if (!things->items[slot - 1].changed || !object_at(things->all, slot)->id)
            continue;
        sockets_restore(&things->sockets, slot);
        contents_find_zones(things, slot, false);
    }
    loose_begin(things->falling);
}
