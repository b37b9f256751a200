// Putting objects into a room's contents and taking them out, with no hand and no sweep.
#pragma once

#include "world/objects.h"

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
