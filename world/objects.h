// A world's objects, and what follows when hands take, move and let go of them.
//
// A user's step moves only what that user holds or has on a palm. Everything else happens here:
// joints report their stops, sockets fill and empty, loose objects are woken and simulated, and
// lost ones return.
#pragma once

#include "base/list.h"
#include "collision/user.h"
#include "world/dynamics/dynamics.h"
#include "world/joints.h"
#include "world/sockets.h"

// It must stay at one address while it is open.
typedef struct {
    const scene *scene;
    collision_world collision;
    object_info *infos;                          // One for each object.
    list state_list, info_list, broadphase_list; // The arrays that those two point into.
    object_id last_id;
    zone_set zones;
    joint_set joints;
    socket_set sockets;
    dynamics *dynamics;
    list events;    // Of step_event, in order. The caller removes them.
    uint64_t stamp; // The tick that a change made now belongs to. The caller advances it.
    uint64_t any_changed;
} world_objects;

// Puts every object in its place. Returns false when out of memory, and is to be closed either way.
bool objects_open(world_objects *objects, const scene *scene);
void objects_close(world_objects *objects);

void objects_mark_changed(world_objects *objects, object_slot slot);

// Adds an event, with the id of the object in its `slot`.
void objects_emit(world_objects *objects, step_event event);

// The same as an event of a socket, unless that is 0.
void objects_emit_socket(world_objects *objects, step_event cause, event_kind kind,
                         uint32_t socket);

// Emits events for the zones that `subject`, a user or an object, has left and entered, and updates
// `marks`.
void objects_change_zones(world_objects *objects, step_event subject, zone_marks *marks,
                          zone_marks now);

// The same for an object, by its centre. One that `travelled` also passes through those on its way.
void objects_find_zones(world_objects *objects, object_slot slot, bool travelled);

// Draws the consequences of a grab.
void objects_take(world_objects *objects, const step_event *grab);

// An object that was let go, and that no other hand has, goes into a socket or falls.
void objects_release(world_objects *objects, const step_event *release, vec3 eyes);

// Draws the consequences of what the hands moved and pushed in the user's last step, of `seconds`.
void objects_follow(world_objects *objects, const user_state *user, float seconds);

// Lets time pass for the loose objects.
void objects_step(world_objects *objects, float seconds);

// Among the objects that are in the world.
bool objects_has_name(const world_objects *objects, const char *name);

bool objects_has_space(const world_objects *objects, const source_object *source);

// Adds a copy of one of the scene's objects, with an id that is new. Returns its slot, or 0 when
// there is no space or no memory. Every pointer into the objects may have moved.
object_slot objects_add(world_objects *objects, const source_object *source, const char *name,
                        object_id id, pose at);

// Frees an object that nobody holds from its socket and its neighbours, before it goes elsewhere.
void objects_lift(world_objects *objects, object_slot slot);

// After objects_lift. A jointed object takes its joint and its home along, and keeps its value.
void objects_move(world_objects *objects, object_slot slot, pose to);

// The object is at its new place.
void objects_put_down(world_objects *objects, object_slot slot, bool falls);

// After objects_lift.
void objects_take_out(world_objects *objects, object_slot slot);

// Makes the scene's own objects as they were at first. No hand may be on one.
void objects_reset(world_objects *objects);
