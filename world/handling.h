// What follows when hands and commands take, move and let go of objects.
//
// A user's step moves only what that user holds or has on a palm. Everything else happens here:
// joints report their stops, sockets fill and empty, and loose objects are woken.
#pragma once

#include "world/objects.h"

// Draws the consequences of an object having left the socket of an `unsocket` event.
void handling_unseat(world_objects *objects, const step_event *unsocket);

// The same for a `socket` event from a hand, which has turned a screw onto its thread.
void handling_seat(world_objects *objects, const step_event *socket);

// Draws the consequences of a grab.
void handling_take(world_objects *objects, const step_event *grab);

// An object that was let go, and that no other hand has, goes into a socket or falls.
void handling_release(world_objects *objects, const step_event *release, vec3 eyes);

// Draws the consequences of what the hands moved and pushed in the user's last step, of `seconds`.
void handling_follow(world_objects *objects, const user_state *user, float seconds);

// Frees an object that nobody holds from its socket and its neighbours, before it goes elsewhere.
void handling_lift(world_objects *objects, object_slot slot);

// After handling_lift. A jointed object takes its joint and its home along, and keeps its value.
void handling_move(world_objects *objects, object_slot slot, pose to);

// The object is at its new place.
void handling_put_down(world_objects *objects, object_slot slot, bool falls);

// After handling_lift, and after its parts.
void handling_take_out(world_objects *objects, object_slot slot);

// Whether a loose object is deeper in something than it would be shifted out of, or is buried.
bool handling_is_embedded(const world_objects *objects, object_slot slot);
