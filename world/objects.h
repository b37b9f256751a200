// A room's objects, and what follows when hands take, move and let go of them.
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
    const scene *loaded;
    collision_world all;
    item *items;                            // One for each object.
    list state_list, item_list, strip_list; // What those two point to.
    object_id last_id;
    zone_set zones;
    joint_set joints;
    socket_set sockets;
    loose *falling;
    list events;    // Of step_event, in order. The caller removes them.
    uint64_t stamp; // The tick that a change made now belongs to. The caller advances it.
    uint64_t any_changed;
} contents;

// Puts every object in its place. Returns false when out of memory, and is to be closed either way.
bool contents_open(contents *things, const scene *scene);
void contents_close(contents *things);

void contents_mark_changed(contents *things, object_slot slot);

// The event names its object by slot.
void contents_record(contents *things, step_event event);

// The same as an event of a socket, unless that is 0.
void contents_record_socket(contents *things, step_event cause, event_kind kind, uint32_t socket);

// Records the zones that `subject`, a user or an object, has left and entered, and updates `marks`.
void contents_change_zones(contents *things, step_event subject, zone_marks *marks, zone_marks now);

// The same for an object, by its centre. One that `travelled` also passes through those on its way.
void contents_find_zones(contents *things, object_slot slot, bool travelled);

// Draws the consequences of a grab.
void contents_take(contents *things, const step_event *grab);

// An object that was let go, and that no other hand has, goes into a socket or falls.
void contents_release(contents *things, const step_event *release, vec3 eyes);

// Draws the consequences of what the hands moved and struck in the user's last step, of `seconds`.
void contents_follow(contents *things, const user_state *user, float seconds);

// Lets time pass for the loose objects.
void contents_step(contents *things, float seconds);

// Among the objects that are in the room.
bool stock_has_name(const contents *things, const char *name);

bool stock_has_space(const contents *things, const source_object *source);

// Adds a copy of one of the scene's objects, with an id that is new. Returns its slot, or 0 when
// there is no space or no memory. Every pointer into the objects may have moved.
object_slot stock_add(contents *things, const source_object *source, const char *name, object_id id,
                      pose at);

// Frees an object that nobody holds from its socket and its neighbours, before it goes elsewhere.
void stock_lift(contents *things, object_slot slot);

// After stock_lift. A jointed object takes its joint and its home along, and keeps its value.
void stock_move(contents *things, object_slot slot, pose to);

// The object is at its new place.
void stock_put_down(contents *things, object_slot slot, bool falls);

// After stock_lift.
void stock_take_out(contents *things, object_slot slot);

// Makes the scene's own objects as they were at first. No hand may be on one.
void stock_reset(contents *things);
