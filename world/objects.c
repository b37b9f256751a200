#include "world/objects.h"

#include <stdlib.h>
#include <string.h>

#include "collision/machine/drive.h"
#include "collision/object/joint.h"
#include "scene/bake/models.h"

// A joint comes to a stop within this share of its play, and leaves it by all of that.
#define ARRIVAL_SHARE 0.125F

static dynamics_listener object_moved;

static surface surface_of(object_slot slot, void *context) {
    const source_object *source = ((const world_objects *)context)->infos[slot - 1].source;
    return (surface){source->has_friction ? (float)source->friction : -1,
                     source->has_bounce ? (float)source->bounce : -1};
}

static event_reason stop_at(const joint_def *joint, float value, event_reason before) {
    float play = joint_play(joint);
    if (value <= joint->min + play * (before == REASON_MIN ? 1 : ARRIVAL_SHARE))
        return REASON_MIN;
    return value >= joint->max - play * (before == REASON_MAX ? 1 : ARRIVAL_SHARE) ? REASON_MAX
                                                                                   : REASON_NONE;
}

bool objects_emit_stop(world_objects *objects, step_event cause) {
    const object_state *object = object_at(&objects->collision, cause.slot);
    event_reason *stop = &objects->infos[cause.slot - 1].stop;
    event_reason before = *stop;
    if (object->joint)
        *stop = stop_at(joint_of(&objects->collision, cause.slot), object->value, before);
    if (*stop == before || *stop == REASON_NONE)
        return false;
    cause.kind = EVENT_STOP;
    cause.reason = *stop;
    objects_emit(objects, cause);
    return true;
}

void objects_set_value(world_objects *objects, object_slot slot, float value) {
    const joint_def *joint = joint_of(&objects->collision, slot);
    value = clamp_f(value, joint->min, joint->max);
    joint_set(&objects->collision, slot, value);
    drive_start(&objects->collision, slot, (uint32_t)objects->stamp - 1);
    objects->infos[slot - 1].stop = stop_at(joint, value, REASON_NONE);
}

// Makes the object in a slot as its info has it, loose and at its home. It has no parent or child.
static void start_object(world_objects *objects, object_slot slot, object_id id) {
    const object_info *info = &objects->infos[slot - 1];
    const source_object *source = info->source;
    object_state *object = object_at(&objects->collision, slot);
    // The index goes by where it last was, and a hand by its count of moves.
    *object = (object_state){.centre = object->centre,
                             .radius = object->radius,
                             .moves = object->moves,
                             .id = id,
                             .shape = (uint32_t)source->mesh,
                             .model = (uint32_t)(source - objects->scene->description.objects) + 1,
                             .solid = id && source->placement.collider != COLLIDER_NONE,
                             .pushable = source->push,
                             .locked = source->locked || source->joint.locked,
                             .own_name = info->own_name ? models_name(info->own_name) : 0};
    object_move(&objects->collision, slot, info->home);
}

// Puts it on its joint, or in its first socket, if it has either.
static void mount_object(world_objects *objects, object_slot slot) {
    const object_info *info = &objects->infos[slot - 1];
    const source_joint *source = &info->source->joint;
    const joint_def *joint = joint_of(&objects->collision, slot);
    object_state *object = object_at(&objects->collision, slot);
    if (joint->comes_out && !info->home_seat.socket)
        object->value = joint->max;
    else if (object->id)
        object->joint = joint->given;
    if (!object->id || (!object->joint && !info->home_seat.socket))
        return;
    assembly_attach(&objects->collision, slot, info->home_seat.parent);
    object->socket = info->home_seat.socket;
    object->mount = info->home_mount;
    if (object->joint)
        objects_set_value(objects, slot,
                          source->has_value ? models_value(source, source->value)
                                            : joint->modelled);
    else
        joint_set(&objects->collision, slot, 0);
}

static void make_home(const world_objects *objects, object_info *info, object_slot parent) {
    const source_object *source = info->source;
    info->home_seat = (seat){source->socket, parent};
    info->home_mount =
        models_pose_in(&objects->scene->description, objects->scene->baked, source->parent.id,
                       source->placement.position, source->placement.rotation);
}

// One that its author put within a socket's radius starts in it, and stays as it was put.
static void seat_as_put(world_objects *objects, object_slot slot) {
    const object_state *object = object_at(&objects->collision, slot);
    object_info *info = &objects->infos[slot - 1];
    if (!object->id || object->joint || object->socket)
        return;
    info->home_seat = socket_find(&objects->collision, slot, object->pose.position);
    if (info->home_seat.parent)
        info->home_mount =
            pose_relative(object_frame(&objects->collision, info->home_seat.parent), object->pose);
    mount_object(objects, slot);
}

static void list_joints(world_objects *objects) {
    objects->collision.joint_count = joint_list(&objects->collision, objects->joint_list.items);
    objects->drive_count = 0;
    for (uint32_t i = 0; i < objects->collision.joint_count; i++) {
        object_slot slot = objects->collision.joints[i];
        const joint_def *joint = &object_model_of(&objects->collision, slot)->joint;
        if (joint->powered || joint->sprung)
            objects->drives[objects->drive_count++] = slot;
    }
}

static void start_objects(world_objects *objects) {
    uint32_t count = objects->collision.object_count;
    for (object_slot slot = 1; slot <= count; slot++) {
        const source_object *source = &objects->scene->description.objects[slot - 1];
        objects->infos[slot - 1] =
            (object_info){.source = source,
                          .home = scene_pose(objects->scene, source->placement.position,
                                             source->placement.rotation)};
        make_home(objects, &objects->infos[slot - 1], (object_slot)source->parent.id);
        start_object(objects, slot, source->absent ? NO_OBJECT_ID : (object_id)slot);
    }
    list_joints(objects);
    for (object_slot slot = 1; slot <= count; slot++)
        mount_object(objects, slot);
    for (object_slot slot = 1; slot <= count; slot++)
        seat_as_put(objects, slot);
    zones_follow(&objects->zones, &objects->collision);
    for (object_slot slot = 1; slot <= count; slot++) {
        objects->infos[slot - 1].links = serialize_links_of(object_at(&objects->collision, slot));
        objects_find_zones(objects, slot, false);
    }
    objects->zones.moved = false;
    objects->events.count = 0; // To start in a zone is not to enter it.
}

// Lengthens the lists that have an element for each object.
static bool fit_lists(world_objects *objects, uint32_t count) {
    bool fits = list_lengthen(&objects->state_list, count, sizeof(object_state)) &&
                list_lengthen(&objects->info_list, count, sizeof(object_info)) &&
                list_lengthen(&objects->joint_list, count, sizeof(object_slot)) &&
                list_lengthen(&objects->drive_list, count, sizeof(object_slot)) &&
                list_lengthen(&objects->broadphase_list, broadphase_groups_for(count),
                              sizeof(broadphase_group));
    objects->collision.objects = objects->state_list.items;
    objects->infos = objects->info_list.items;
    objects->collision.joints = objects->joint_list.items;
    objects->drives = objects->drive_list.items;
    objects->collision.broadphase = objects->broadphase_list.items;
    return fits;
}

static bool open_layers(world_objects *objects) {
    if (layers_count(objects->scene->baked) == 0)
        return true;
    objects->layered = malloc(sizeof *objects->layered);
    if (!objects->layered)
        return false;
    layers_open(objects->layered, objects->scene->baked);
    objects->collision.baked = &objects->layered->baked;
    return true;
}

bool objects_open(world_objects *objects, const scene *scene) {
    uint32_t count = (uint32_t)scene->description.object_count;
    *objects = (world_objects){
        .scene = scene,
        .collision = {.baked = scene->baked, .object_count = count},
        .last_id = (object_id)SCENE_MAX_OBJECTS, // No edit to the scene can reach these.
        .events = LIST_OF(step_event),
        .stamp = 1};
    if (!open_layers(objects) || !fit_lists(objects, count) || !zones_open(&objects->zones, scene))
        return false;
    start_objects(objects);
    objects->dynamics =
        dynamics_create(&objects->collision, scene->hulls, object_moved, surface_of, objects);
    return objects->dynamics;
}

void objects_close(world_objects *objects) {
    list_free(&objects->events);
    dynamics_free(objects->dynamics);
    zones_close(&objects->zones);
    for (uint32_t i = 0; objects->infos && i < objects->collision.object_count; i++)
        free(objects->infos[i].own_name);
    list_free(&objects->state_list);
    list_free(&objects->info_list);
    list_free(&objects->joint_list);
    list_free(&objects->drive_list);
    list_free(&objects->broadphase_list);
    free(objects->layered);
}

// Adds a slot with no object in it, and returns it; or 0 when out of memory.
static object_slot add_slot(world_objects *objects) {
    collision_world *collision = &objects->collision;
    uint32_t had = collision->object_count;
    bool grown = fit_lists(objects, had + 1);
    grown = dynamics_rebind(objects->dynamics, collision, had + 1) && grown;
    collision->object_count += grown;
    return grown ? had + 1 : 0;
}

void objects_emit(world_objects *objects, step_event event) {
    step_event *added = list_add(&objects->events, 1);

    event.object = object_id_of(&objects->collision, event.slot);
    if (added)
        *added = event;
}

void objects_mark_changed(world_objects *objects, object_slot slot) {
    for (object_slot part = slot; part; part = assembly_next(&objects->collision, slot, part))
        objects->any_changed = objects->infos[part - 1].changed = objects->stamp;
}

// What rides on a hand is in its user's restatement.
void objects_publish(world_objects *objects) {
    if (objects->any_changed != objects->stamp)
        return;
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        object_info *info = &objects->infos[slot - 1];
        if (info->changed != objects->stamp)
            continue;
        object_links links = serialize_links_of(object_at(&objects->collision, slot));
        links.carrier = carrier_is_hand(links.carrier) ? 0 : links.carrier;
        if (!serialize_links_equal(&links, &info->links))
            info->links_changed = objects->stamp;
        info->links = links;
    }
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
    const object_state *object = object_at(&objects->collision, slot);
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

void objects_find_parts_zones(world_objects *objects, object_slot slot) {
    zones_follow(&objects->zones, &objects->collision);
    for (object_slot part = slot; part; part = assembly_next(&objects->collision, slot, part))
        objects_find_zones(objects, part, false);
}

void objects_note_seated(world_objects *objects, step_event cause, uint32_t socket) {
    if (!socket)
        return;
    objects->infos[cause.slot - 1].stop = REASON_MAX;
    objects_emit_socket(objects, cause, EVENT_SOCKET, socket);
    dynamics_reshape(objects->dynamics, object_at(&objects->collision, cause.slot)->parent);
}

uint32_t objects_reseat(world_objects *objects, object_slot slot) {
    const object_info *info = &objects->infos[slot - 1];
    object_state *object = object_at(&objects->collision, slot);
    seat home = info->home_seat;
    // The slot of a spawned parent may have gone to another object.
    const object_info *parent = home.parent ? &objects->infos[home.parent - 1] : NULL;
    if (!home.socket || !socket_is_open(&objects->collision, home, slot) ||
        (parent &&
         (!object_at(&objects->collision, home.parent)->id || parent->whole != info->whole)))
        return 0;
    socket_put(&objects->collision, slot, home);
    object->mount = info->home_mount;
    joint_set(&objects->collision, slot, object->value);
    return home.socket;
}

static void object_moved(object_slot slot, bool lost, void *context) {
    if (lost)
        objects_return(context, slot);
    else
        objects_mark_changed(context, slot);
}

void objects_return(world_objects *objects, object_slot slot) {
    objects_mark_changed(objects, slot);
    step_event back = {.kind = EVENT_RESPAWN, .slot = slot};
    objects_emit(objects, back);
    uint32_t socket = objects_reseat(objects, slot);
    objects_note_seated(objects, back, socket);
    dynamics_return(objects->dynamics, slot,
                    socket ? object_at(&objects->collision, slot)->pose
                           : objects->infos[slot - 1].home);
    objects_find_parts_zones(objects, slot);
}

bool objects_follow_zones(world_objects *objects) {
    if (objects->zones.count == 0 || objects->any_changed != objects->stamp)
        return false;
    zones_follow(&objects->zones, &objects->collision);
    bool moved = objects->zones.moved;
    objects->zones.moved = false;
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        const object_state *root =
            object_at(&objects->collision, assembly_root(&objects->collision, slot));
        // What came along in a hand on a teleport did not cross what lies between, and what rides
        // beside a zone was never where that has come to.
        if (moved || objects->infos[slot - 1].changed == objects->stamp)
            objects_find_zones(objects, slot,
                               !moved && !root->holder && !carrier_is_hand(root->carrier));
    }
    return moved;
}

bool objects_has_name(const world_objects *objects, const char *name) {
    for (uint32_t i = 0; i < objects->collision.object_count; i++)
        if (objects->collision.objects[i].id &&
            strcmp(object_info_name(&objects->infos[i]), name) == 0)
            return true;
    return false;
}

static object_slot next_free_slot(const world_objects *objects, object_slot after) {
    uint32_t authored = (uint32_t)objects->scene->description.object_count;
    for (object_slot slot = (after > authored ? after : authored) + 1;
         slot <= objects->collision.object_count; slot++)
        if (!object_at(&objects->collision, slot)->id)
            return slot;
    return 0;
}

bool objects_has_space(const world_objects *objects, uint32_t count) {
    uint32_t spare = SCENE_MAX_OBJECTS - objects->collision.object_count;
    for (object_slot slot = 0; spare < count && (slot = next_free_slot(objects, slot));)
        spare++;
    return spare >= count && objects->last_id <= UINT32_MAX - count;
}

static object_slot find_copy(const world_objects *objects, object_id whole, uint32_t id) {
    for (object_slot slot = objects->collision.object_count; whole && slot > 0; slot--)
        if (objects->infos[slot - 1].whole == whole &&
            object_at(&objects->collision, slot)->model == id &&
            object_at(&objects->collision, slot)->id)
            return slot;
    return 0;
}

object_slot objects_find_fellow(const world_objects *objects, object_slot slot, uint32_t id) {
    object_slot copy = find_copy(objects, objects->infos[slot - 1].whole, id);
    return copy ? copy : (object_slot)id;
}

object_slot objects_add(world_objects *objects, const source_object *source, const char *name,
                        object_id id, object_id whole, pose at) {
    object_slot slot = next_free_slot(objects, 0);
    char *own_name = strdup(name);
    if (!slot && own_name && objects->collision.object_count < SCENE_MAX_OBJECTS)
        slot = add_slot(objects);
    if (!slot || !own_name) {
        free(own_name);
        return 0;
    }
    object_slot parent = find_copy(objects, whole, source->parent.id);
    object_info *info = &objects->infos[slot - 1];
    free(info->own_name);
    *info = (object_info){.source = source, .whole = whole, .home = at, .home_mount = at};
    info->own_name = own_name;
    if (parent)
        make_home(objects, info, parent);
    objects->last_id = id > objects->last_id ? id : objects->last_id;
    start_object(objects, slot, id);
    mount_object(objects, slot);
    if (parent)
        info->home = object_at(&objects->collision, slot)->pose;
    info->links_changed = parent ? objects->stamp : 0;
    list_joints(objects);
    dynamics_rebind(objects->dynamics, &objects->collision, objects->collision.object_count);
    dynamics_put(objects->dynamics, slot);
    objects_mark_changed(objects, slot);
    return slot;
}

static void restart_object(world_objects *objects, object_slot slot) {
    object_info *info = &objects->infos[slot - 1];
    const object_state *object = object_at(&objects->collision, slot);
    object_state before = *object;
    start_object(objects, slot, (object_id)slot);
    info->commanded = false;
    if (!before.id)
        objects_emit(objects, (step_event){.kind = EVENT_ADDED, .slot = slot});
    else if (before.locked != object->locked)
        objects_emit(objects, (step_event){.kind = object->locked ? EVENT_LOCKED : EVENT_UNLOCKED,
                                           .slot = slot});
}

static bool is_to_reset(const world_objects *objects, object_slot slot) {
    return objects->infos[slot - 1].changed && !objects->infos[slot - 1].source->absent;
}

// An object's parts change whenever it does, so those that stay as they are lose no parent.
void objects_reset(world_objects *objects) {
    uint32_t count = (uint32_t)objects->scene->description.object_count;
    dynamics_clear(objects->dynamics);
    for (object_slot slot = 1; slot <= count; slot++)
        if (is_to_reset(objects, slot))
            objects_mark_changed(objects, slot);
    for (object_slot slot = 1; slot <= count; slot++)
        if (is_to_reset(objects, slot))
            assembly_attach(&objects->collision, slot, 0);
    for (object_slot slot = 1; slot <= count; slot++)
        if (is_to_reset(objects, slot))
            restart_object(objects, slot);
    for (object_slot slot = 1; slot <= count; slot++)
        if (is_to_reset(objects, slot))
            mount_object(objects, slot);
    zones_follow(&objects->zones, &objects->collision);
    for (object_slot slot = 1; slot <= count; slot++)
        objects_find_zones(objects, slot, false);
    dynamics_begin(objects->dynamics);
}
