#include "world/object_spawn.h"

#include <stdlib.h>
#include <string.h>

bool stock_has_name(const contents *things, const char *name) {
    for (uint32_t i = 0; i < things->all.object_count; i++)
        if (things->all.objects[i].label && strcmp(item_name(&things->items[i]), name) == 0)
            return true;
    return false;
}

// A slot keeps its joint, so only an object of the same kind can have it next.
static uint32_t find_free_slot(const contents *things, const source_object *source) {
    size_t first = things->loaded->description.object_count + 1;
    for (uint32_t slot = (uint32_t)first; slot <= things->all.object_count; slot++) {
        const object_state *object = object_at(things->all, slot);
        if (!object->label && (object->joint != 0) == (source->joint.type != JOINT_NONE))
            return slot;
    }
    return 0;
}

bool stock_has_space(const contents *things, const source_object *source) {
    return things->last_label < UINT32_MAX &&
           (things->all.object_count < SCENE_MAX_OBJECTS || find_free_slot(things, source));
}

uint32_t stock_add(contents *things, const source_object *source, const char *name, uint32_t label,
                   pose at) {
    uint32_t slot = find_free_slot(things, source);
    char *own_name = strdup(name);
    if (!slot && own_name && things->all.object_count < SCENE_MAX_OBJECTS)
        slot = contents_grow(things, source->joint.type != JOINT_NONE);
    if (!slot || !own_name) {
        free(own_name);
        return 0;
    }
    free(things->items[slot - 1].own_name);
    things->items[slot - 1] = (item){.source = source, .own_name = own_name, .home = at};
    things->last_label = label > things->last_label ? label : things->last_label;
    contents_start_object(things, slot, label);
    loose_put(things->falling, slot);
    contents_mark_changed(things, slot);
    return slot;
}

void stock_lift(contents *things, uint32_t slot) {
    contents_record_socket(things, (step_event){.object = slot}, EVENT_UNSOCKET,
                           sockets_vacate(&things->sockets, slot));
    loose_lift(things->falling, slot);
}

void stock_move(contents *things, uint32_t slot, pose to) {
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

void stock_put_down(contents *things, uint32_t slot, bool falls) {
    const object_state *object = object_at(things->all, slot);
    contents_record_socket(things, (step_event){.object = slot}, EVENT_SOCKET,
                           sockets_offer(&things->sockets, slot, object->centre));
    loose_put(things->falling, slot);
    if (falls)
        loose_release(things->falling, slot);
    contents_find_zones(things, slot, false);
}

void stock_take_out(contents *things, uint32_t slot) {
    object_state *object = object_at(things->all, slot);
    object->label = 0;
    object->solid = false;
    contents_mark_changed(things, slot);
}

void stock_reset(contents *things) {
    uint32_t count = (uint32_t)things->loaded->description.object_count;
    loose_clear(things->falling);
    for (uint32_t slot = 1; slot <= count; slot++) {
        item *known = &things->items[slot - 1];
        const object_state *object = object_at(things->all, slot);
        if (!known->changed || known->source->absent)
            continue;
        object_state before = *object;
        sockets_vacate(&things->sockets, slot);
        contents_start_object(things, slot, slot);
        known->steered = false;
        contents_mark_changed(things, slot);
        if (!before.label)
            contents_record(things, (step_event){.kind = EVENT_ADDED, .object = slot});
        else if (before.locked != object->locked)
            contents_record(things,
                            (step_event){.kind = object->locked ? EVENT_LOCKED : EVENT_UNLOCKED,
                                         .object = slot});
    }
    for (uint32_t slot = 1; slot <= count; slot++) {
        if (!things->items[slot - 1].changed || !object_at(things->all, slot)->label)
            continue;
        sockets_restore(&things->sockets, slot);
        contents_find_zones(things, slot, false);
    }
    loose_begin(things->falling);
}
