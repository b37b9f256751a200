#include "world/objects.h"

#include <stdlib.h>
#include <string.h>

#include "collision/object/riders.h"
#include "world/dynamics/pushing.h"
#include "world/dynamics/riding.h"

static dynamics_listener object_moved;

static float authored_mass(object_slot slot, void *context) {
    const world_objects *objects = context;
    return (float)objects->infos[slot - 1].source->mass;
}

// Makes the object in a slot as its info has it, at its home.
static void start_object(world_objects *objects, object_slot slot, object_id id) {
    const object_info *info = &objects->infos[slot - 1];
    const source_object *source = info->source;
    object_state *object = object_at(objects->collision, slot);
    // The index goes by where it last was, and a hand by its count of moves.
    *object = (object_state){.centre = object->centre,
                             .radius = object->radius,
                             .moves = object->moves,
                             .joint = object->joint,
                             .id = id,
                             .shape = (uint32_t)source->mesh,
                             .solid = id && source->placement.collider != COLLIDER_NONE,
                             .pushable = source->push};
    object_move(objects->collision, slot, info->home);
    if (object->joint)
        joints_fit(&objects->joints, objects->collision, slot, &source->joint);
}

static bool start_objects(world_objects *objects) {
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        const source_object *source = &objects->scene->description.objects[slot - 1];
        objects->infos[slot - 1] =
            (object_info){.source = source,
                          .home = scene_pose(objects->scene, source->placement.position,
                                             source->placement.rotation)};
        if (source->joint.type != JOINT_NONE &&
            !joints_add(&objects->joints, &objects->collision, slot))
            return false;
        start_object(objects, slot, source->absent ? NO_OBJECT_ID : (object_id)slot);
        objects_find_zones(objects, slot, false);
    }
    objects->events.count = 0; // To start in a zone is not to enter it.
    return true;
}

// Lengthens the lists that have an element for each object.
static bool fit_lists(world_objects *objects, uint32_t count) {
    bool fits = list_lengthen(&objects->state_list, count, sizeof(object_state)) &&
                list_lengthen(&objects->info_list, count, sizeof(object_info)) &&
                list_lengthen(&objects->broadphase_list, broadphase_groups_for(count),
                              sizeof(broadphase_group));
    objects->collision.objects = objects->state_list.items;
    objects->infos = objects->info_list.items;
    objects->collision.broadphase = objects->broadphase_list.items;
    return fits;
}

bool objects_open(world_objects *objects, const scene *scene) {
    uint32_t count = (uint32_t)scene->description.object_count;
    *objects = (world_objects){
        .scene = scene,
        .collision = {.baked = scene->baked, .object_count = count},
        .last_id = (object_id)SCENE_MAX_OBJECTS, // No edit to the scene can reach these.
        .events = LIST_OF(step_event),
        .stamp = 1};
    if (!fit_lists(objects, count) || !zones_open(&objects->zones, scene) ||
        !start_objects(objects) ||
        !sockets_open(&objects->sockets, scene, objects->collision, objects->infos))
        return false;
    objects->dynamics = dynamics_create(objects->collision, object_moved, authored_mass, objects);
    return objects->dynamics;
}

void objects_close(world_objects *objects) {
    list_free(&objects->events);
    dynamics_free(objects->dynamics);
    joints_free(&objects->joints);
    sockets_close(&objects->sockets);
    zones_close(&objects->zones);
    for (uint32_t i = 0; objects->infos && i < objects->collision.object_count; i++)
        free(objects->infos[i].own_name);
    list_free(&objects->state_list);
    list_free(&objects->info_list);
    list_free(&objects->broadphase_list);
}

static bool rebind(world_objects *objects, uint32_t capacity) {
    objects->sockets.collision = objects->collision;
    objects->sockets.infos = objects->infos;
    return dynamics_rebind(objects->dynamics, objects->collision, capacity);
}

// Adds a slot with no object in it, and returns it; or 0 when out of memory.
static object_slot add_slot(world_objects *objects, bool jointed) {
    collision_world *collision = &objects->collision;
    uint32_t had = collision->object_count;
    bool grown = fit_lists(objects, had + 1);
    grown = rebind(objects, had + 1) && grown &&
            (!jointed || joints_add(&objects->joints, collision, had + 1));
    collision->object_count += grown;
    rebind(objects, had + 1); // It has that space already.
    return grown ? had + 1 : 0;
}

void objects_emit(world_objects *objects, step_event event) {
    step_event *added = list_add(&objects->events, 1);

    event.object = object_id_of(objects->collision, event.slot);
    if (added)
        *added = event;
}

void objects_mark_changed(world_objects *objects, object_slot slot) {
    objects->any_changed = objects->infos[slot - 1].changed = objects->stamp;
}

void objects_emit_socket(world_objects *objects, step_event cause, event_kind kind,
                         uint32_t socket) {
    cause.kind = kind;
    cause.reason = REASON_NONE;
    cause.socket = socket;
    if (socket)
        objects_emit(objects, cause);
}

static void emit_zones(world_objects *objects, step_event subject, event_kind kind,
                       const zone_marks *in, const zone_marks *but_not_in) {
    subject.kind = kind;
    for (uint32_t word = 0; word < SCENE_MAX_ZONES / 64; word++) {
        for (uint64_t bits = in->words[word] & ~but_not_in->words[word]; bits; bits &= bits - 1) {
            subject.zone = 64 * word + (uint32_t)__builtin_ctzll(bits) + 1;
            objects_emit(objects, subject);
        }
    }
}

void objects_change_zones(world_objects *objects, step_event subject, zone_marks *marks,
                          zone_marks now) {
    emit_zones(objects, subject, EVENT_LEAVE, marks, &now);
    emit_zones(objects, subject, EVENT_ENTER, &now, marks);
    *marks = now;
}

void objects_find_zones(world_objects *objects, object_slot slot, bool travelled) {
    object_info *info = &objects->infos[slot - 1];
    const object_state *object = object_at(objects->collision, slot);
    if (objects->zones.count == 0 || !object->id)
        return;
    step_event subject = {.slot = slot};
    if (travelled)
        objects_change_zones(
            objects, subject, &info->zones,
            zones_meeting(&objects->zones, info->seen_at, object->centre, &info->zones));
    info->seen_at = object->centre;
    objects_change_zones(
        objects, subject, &info->zones,
        zones_meeting(&objects->zones, object->centre, object->centre, &info->zones));
}

void objects_take(world_objects *objects, const step_event *grab) {
    objects_emit_socket(objects, *grab, EVENT_UNSOCKET,
                        sockets_vacate(&objects->sockets, grab->slot));
    dynamics_take(objects->dynamics, grab->slot);
    objects_mark_changed(objects, grab->slot);
}

void objects_release(world_objects *objects, const step_event *release, vec3 eyes) {
    object_slot slot = release->slot;
    if (release->reason == REASON_OPENED)
        objects_emit_socket(objects, *release, EVENT_SOCKET,
                            sockets_offer(&objects->sockets, slot, eyes));
    dynamics_release(objects->dynamics, slot);
    objects_mark_changed(objects, slot);
}

static void follow_hand(world_objects *objects, const user_state *user, hand_side side,
                        float seconds) {
    const hand *hand = &user->hands[side];
    vec3 effort = quat_rotate(user->rig.frame.rotation, hand->tracker.velocity);
    riding_follow_hand(objects->dynamics, carrier_of_hand(user->id, side), effort, seconds);
    if (hand->moved) {
        objects_mark_changed(objects, hand->moved);
        if (side == HAND_LEFT || hand->moved != user->hands[HAND_LEFT].moved)
            riding_follow(objects->dynamics, hand->moved, effort, seconds);
        event_reason stop = joints_arrival(&objects->joints, objects->collision, hand->moved);
        if (stop != REASON_NONE)
            objects_emit(objects, (step_event){.kind = EVENT_STOP,
                                               .reason = stop,
                                               .user = user->id,
                                               .slot = hand->moved,
                                               .hand = side});
    }
    if (hand->push.object)
        pushing_add(objects->dynamics, &hand->push, side, seconds);
}

void objects_follow(world_objects *objects, const user_state *user, float seconds) {
    follow_hand(objects, user, HAND_LEFT, seconds);
    follow_hand(objects, user, HAND_RIGHT, seconds);
}

static void object_moved(object_slot slot, bool lost, void *context) {
    world_objects *objects = context;
    objects_mark_changed(objects, slot);
    if (!lost)
        return;
    step_event back = {.kind = EVENT_RESPAWN, .slot = slot};
    objects_emit(objects, back);
    objects_emit_socket(objects, back, EVENT_SOCKET, sockets_restore(&objects->sockets, slot));
    dynamics_return(objects->dynamics, slot, objects->infos[slot - 1].home);
    objects_find_zones(objects, slot, false);
}

void objects_step(world_objects *objects, float seconds) {
    dynamics_step(objects->dynamics, seconds);
    if (objects->zones.count == 0 || objects->any_changed != objects->stamp)
        return;
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        const object_state *object = object_at(objects->collision, slot);
        // What came along in a hand on a teleport did not cross what lies between.
        if (objects->infos[slot - 1].changed == objects->stamp)
            objects_find_zones(objects, slot, !object->holder && !carrier_is_hand(object->carrier));
    }
}

bool objects_has_name(const world_objects *objects, const char *name) {
    for (uint32_t i = 0; i < objects->collision.object_count; i++)
        if (objects->collision.objects[i].id &&
            strcmp(object_info_name(&objects->infos[i]), name) == 0)
            return true;
    return false;
}

// A slot keeps its joint, so only an object of the same kind can have it next.
static object_slot find_free_slot(const world_objects *objects, const source_object *source) {
    size_t first = objects->scene->description.object_count + 1;
    for (object_slot slot = (uint32_t)first; slot <= objects->collision.object_count; slot++) {
        const object_state *object = object_at(objects->collision, slot);
        if (!object->id && (object->joint != 0) == (source->joint.type != JOINT_NONE))
            return slot;
    }
    return 0;
}

bool objects_has_space(const world_objects *objects, const source_object *source) {
    return objects->last_id < UINT32_MAX &&
           (objects->collision.object_count < SCENE_MAX_OBJECTS || find_free_slot(objects, source));
}

object_slot objects_add(world_objects *objects, const source_object *source, const char *name,
                        object_id id, pose at) {
    object_slot slot = find_free_slot(objects, source);
    char *own_name = strdup(name);
    if (!slot && own_name && objects->collision.object_count < SCENE_MAX_OBJECTS)
        slot = add_slot(objects, source->joint.type != JOINT_NONE);
    if (!slot || !own_name) {
        free(own_name);
        return 0;
    }
    free(objects->infos[slot - 1].own_name);
    objects->infos[slot - 1] = (object_info){.source = source, .own_name = own_name, .home = at};
    objects->last_id = id > objects->last_id ? id : objects->last_id;
    start_object(objects, slot, id);
    dynamics_put(objects->dynamics, slot);
    objects_mark_changed(objects, slot);
    return slot;
}

void objects_lift(world_objects *objects, object_slot slot) {
    objects_emit_socket(objects, (step_event){.slot = slot}, EVENT_UNSOCKET,
                        sockets_vacate(&objects->sockets, slot));
    dynamics_lift(objects->dynamics, slot);
}

void objects_move(world_objects *objects, object_slot slot, pose to) {
    object_state *object = object_at(objects->collision, slot);
    if (!object->joint) {
        object_move(objects->collision, slot, to);
        return;
    }
    object_info *info = &objects->infos[slot - 1];
    object_state before = *object;
    info->home = pose_compose(to, pose_relative(before.pose, info->home));
    info->home.rotation = quat_unit(info->home.rotation);
    object_move(objects->collision, slot, info->home);
    joints_fit(&objects->joints, objects->collision, slot, &info->source->joint);
    joints_set(&objects->joints, objects->collision, slot, before.value);
    object->locked = before.locked;
}

void objects_put_down(world_objects *objects, object_slot slot, bool falls) {
    const object_state *object = object_at(objects->collision, slot);
    objects_emit_socket(objects, (step_event){.slot = slot}, EVENT_SOCKET,
                        sockets_offer(&objects->sockets, slot, object->centre));
    dynamics_put(objects->dynamics, slot);
    if (falls)
        dynamics_release(objects->dynamics, slot);
    objects_find_zones(objects, slot, false);
}

void objects_take_out(world_objects *objects, object_slot slot) {
    object_state *object = object_at(objects->collision, slot);
    object->id = 0;
    object->solid = false;
    objects_mark_changed(objects, slot);
}

void objects_reset(world_objects *objects) {
    uint32_t count = (uint32_t)objects->scene->description.object_count;
    dynamics_clear(objects->dynamics);
    for (object_slot slot = 1; slot <= count; slot++) {
        object_info *info = &objects->infos[slot - 1];
        const object_state *object = object_at(objects->collision, slot);
        if (!info->changed || info->source->absent)
            continue;
        object_state before = *object;
        sockets_vacate(&objects->sockets, slot);
        start_object(objects, slot, (object_id)slot);
        info->commanded = false;
        objects_mark_changed(objects, slot);
        if (!before.id)
            objects_emit(objects, (step_event){.kind = EVENT_ADDED, .slot = slot});
        else if (before.locked != object->locked)
            objects_emit(
                objects,
                (step_event){.kind = object->locked ? EVENT_LOCKED : EVENT_UNLOCKED, .slot = slot});
    }
    for (object_slot slot = 1; slot <= count; slot++) {
        if (!objects->infos[slot - 1].changed || !object_at(objects->collision, slot)->id)
            continue;
        sockets_restore(&objects->sockets, slot);
        objects_find_zones(objects, slot, false);
    }
    dynamics_begin(objects->dynamics);
}
