#include "world/conditions.h"

#include "collision/object/joint.h"
#include "scene/bake/models.h"

static bool joint_holds(const world_objects *objects, object_slot slot, double value) {
    float wanted = models_value(&objects->infos[slot - 1].source->joint, value);
    return abs_f(object_at(&objects->collision, slot)->value - wanted) <=
           joint_play(joint_of(&objects->collision, slot));
}

// A copy of the object that is named will do.
static bool socket_holds(const world_objects *objects, object_slot subject,
                         const source_condition *condition) {
    uint32_t parent = objects->scene->description.sockets[condition->place_number - 1].parent.id;
    object_slot occupant = socket_occupant(
        &objects->collision, (seat){condition->place_number,
                                    parent ? objects_find_fellow(objects, subject, parent) : 0});
    return occupant && (!condition->object_id ||
                        object_at(&objects->collision, occupant)->model == condition->object_id);
}

static bool zone_holds(const world *world, object_slot object, uint32_t zone) {
    if (object)
        return zone_marked(&world->objects.infos[object - 1].zones, zone);
    for (size_t i = 0; i < world->users.count; i++)
        if (zone_marked(&users_at(world, i)->user->zones, zone))
            return true;
    return false;
}

bool conditions_hold(const world *world, object_slot subject, const source_condition *condition) {
    const world_objects *objects = &world->objects;
    object_slot object =
        condition->object_id ? objects_find_fellow(objects, subject, condition->object_id) : 0;
    bool holds = condition->kind == CONDITION_JOINT ? joint_holds(objects, object, condition->value)
                 : condition->kind == CONDITION_SOCKET
                     ? socket_holds(objects, subject, condition)
                     : zone_holds(world, object, condition->place_number);
    return holds != condition->negated;
}

// A part that has been taken off is free, whatever is done to the bolts that held it.
static bool is_where_it_counts(const object_state *object, const object_info *info) {
    return object->joint || !info->source->socket || object->socket == info->source->socket;
}

static void update(world *world, object_slot slot) {
    world_objects *objects = &world->objects;
    const object_info *info = &objects->infos[slot - 1];
    object_state *object = object_at(&objects->collision, slot);
    bool unmet = false;
    for (size_t i = 0; !unmet && i < info->source->conditions.count; i++)
        unmet =
            !conditions_hold(world, slot, (source_condition *)info->source->conditions.items + i);
    // A loose thing is fastened where it lies, and never in a hand or in the air.
    bool rests = object->joint || object->socket ||
                 (!object->hand_count && !dynamics_motion_of(objects->dynamics, slot).moving);
    bool fastened = unmet && rests && is_where_it_counts(object, info);
    if (unmet == object->unmet && fastened == object->fastened)
        return;
    object->unmet = unmet;
    object->fastened = fastened;
    objects_mark_changed(objects, slot);
}

void conditions_update(world *world) {
    for (object_slot slot = 1; slot <= world->objects.collision.object_count; slot++)
        if (world->objects.infos[slot - 1].source->conditions.count > 0 &&
            object_at(&world->objects.collision, slot)->id)
            update(world, slot);
}
