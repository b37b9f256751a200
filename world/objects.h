// A world's objects: which there are, where each starts and returns to, and the events of their
// joints, sockets and zones.
#pragma once

#include "base/list.h"
#include "collision/geometry/layers.h"
#include "collision/user.h"
#include "world/dynamics/dynamics.h"
#include "world/object_info.h"

// It must stay at one address while it is open.
typedef struct {
    const scene *scene;
    layered_scene *layered; // Owned; NULL for a scene with no layers. `collision` points into it.
    collision_world collision;
    object_info *infos; // One for each object.
    list state_list, info_list, broadphase_list,
        joint_list;      // The arrays that those two point into.
    object_slot *drives; // The joints that are powered or sprung, in `drive_list`.
    uint32_t drive_count;
    list drive_list;
    object_id last_id;
    zone_set zones;
    dynamics *dynamics;
    list events;    // Of step_event, in order. The caller removes them.
    uint64_t stamp; // The tick that a change made now belongs to. The caller advances it.
    uint64_t any_changed;
} world_objects;

// Puts every object in its place. Returns false when out of memory, and is to be closed either way.
bool objects_open(world_objects *objects, const scene *scene);
void objects_close(world_objects *objects);

// Its parts have changed with it.
void objects_mark_changed(world_objects *objects, object_slot slot);

// Adds an event, with the id of the object in its `slot`.
void objects_emit(world_objects *objects, step_event event);

// The same as an event of a socket, unless that is 0.
void objects_emit_socket(world_objects *objects, step_event cause, event_kind kind,
                         uint32_t socket);

// Emits `stop` if the joint in the event's `slot` has come to one by its last move, and returns
// whether it has. A joint that trembles at a stop comes to it once.
bool objects_emit_stop(world_objects *objects, step_event cause);

// Puts a jointed object at a value within its stops, with no sweep and no event.
void objects_set_value(world_objects *objects, object_slot slot, float value);

// Notes which of the changed objects have other links than clients know.
void objects_publish(world_objects *objects);

// Emits events for the zones that `subject`, a user or an object, has left and entered, and updates
// `marks`.
void objects_change_zones(world_objects *objects, step_event subject, zone_marks *marks,
                          zone_marks now);

// The same for an object, by its centre. One that `travelled` also passes through those on its way.
void objects_find_zones(world_objects *objects, object_slot slot, bool travelled);

// The same for an object and its parts, which have jumped to where they are.
void objects_find_parts_zones(world_objects *objects, object_slot slot);

// Draws the consequences of the object in the event's `slot` having gone into a socket, if not 0.
void objects_note_seated(world_objects *objects, step_event cause, uint32_t socket);

// Puts a loose object that is not being simulated back where it first was.
void objects_return(world_objects *objects, object_slot slot);

// Finds the zones of the objects that have moved in this step. Returns whether any zone has.
bool objects_follow_zones(world_objects *objects);

// Among the objects that are in the world.
bool objects_has_name(const world_objects *objects, const char *name);

// Whether so many more can be added.
bool objects_has_space(const world_objects *objects, uint32_t count);

// The slot that has the scene's object with this id, among those that `slot` was spawned with; or
// else that object itself.
object_slot objects_find_fellow(const world_objects *objects, object_slot slot, uint32_t id);

// Adds a copy of one of the scene's objects, with an id that is new. It is at `at`, unless its
// parent has been added as a part of the same `whole`. Returns its slot, or 0 when there is no
// space or no memory. Every pointer into the objects may have moved.
object_slot objects_add(world_objects *objects, const source_object *source, const char *name,
                        object_id id, object_id whole, pose at);

// Puts a loose object back in the socket that it started in, if there is one and it is open.
// Returns that socket, or 0.
uint32_t objects_reseat(world_objects *objects, object_slot slot);

// Makes the scene's own objects as they were at first. No hand may be on one.
void objects_reset(world_objects *objects);
