#include "world/object_spawn.h"

#include <stdlib.h>
#include <string.h>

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
