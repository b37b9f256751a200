// Sockets: places that each keep one object, such as a hook on a rack or the seat of a cover.
//
// A socket is in the scene, or on every object of one model; that object is then the parent of what
// sits in it. The hole of a screw that comes out is one too, and puts the screw back on its joint.
#pragma once

#include "collision/geometry/assembly.h"

// One socket, for one object. No socket has the number 0.
typedef struct {
    uint32_t socket;
    object_slot parent;
} seat;

// What sits there, or 0.
object_slot socket_occupant(const collision_world *collision, seat place);

// Whether it is free and takes this object.
bool socket_is_open(const collision_world *collision, seat place, object_slot slot);

// The nearest open one that has the object within its radius, and is not behind a wall from both
// it and `eyes`.
seat socket_find(const collision_world *collision, object_slot slot, vec3 eyes);

// Puts a loose object there, with no sweep.
void socket_put(const collision_world *collision, object_slot slot, seat place);

// Puts an object that was let go into the socket that is found for it, if it can get there past
// the objects around. Returns that socket, or 0.
uint32_t socket_offer(const collision_world *collision, object_slot slot, vec3 eyes,
                      grid_cache *cache);

// The hole whose thread a held screw has just caught, by turning inward from `before` toward
// `goal`, through the angle at which that begins. Sets `start` to where the screw is then.
seat socket_find_thread(const collision_world *collision, object_slot slot, pose before, pose goal,
                        vec3 eyes, grid_cache *cache, pose *start);

// Makes the object a loose one, where it is. Returns the place that it has left.
seat socket_vacate(const collision_world *collision, object_slot slot);

// Where a held object is to go, in place of `goal`: over the last centimetres, onto its seat.
// Sets `parent` to the object that has that seat, or 0.
pose socket_guide(const collision_world *collision, object_slot slot, pose goal,
                  object_slot *parent);
