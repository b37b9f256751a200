// A world's sockets: places that each keep one object, such as a hook on a rack.
//
// Sockets are numbered from 1, in the description's order. An object that sits in one is not
// simulated, and leaves it only in a hand.
#pragma once

#include "collision/geometry/collision_world.h"
#include "world/object_info.h"

// All zero is closed.
typedef struct {
    const scene *scene;
    collision_world collision; // Whoever adds an object brings these two up to date.
    const object_info *infos;
    bool *taken;     // Owned; for each socket.
    uint32_t *homes; // Owned; for each of the scene's objects, the socket that it started in, or 0.
} socket_set;

// Objects that the author put within a socket's radius start in it, and stay as they were put.
// Returns false when out of memory.
bool sockets_open(socket_set *set, const scene *scene, collision_world collision,
                  const object_info *infos);
void sockets_close(socket_set *set);

// Puts an object that was let go into the nearest free socket that accepts it, has it within its
// radius and is not behind a wall from both it and `eyes`. Returns that socket, or 0.
uint32_t sockets_offer(socket_set *set, object_slot slot, vec3 eyes);

// Puts an object into the socket with this name, if that is free and accepts it. Returns it, or 0.
uint32_t sockets_put(socket_set *set, object_slot slot, const char *name);

// The socket that the object started in, or 0.
uint32_t sockets_home(const socket_set *set, object_slot slot);

// Puts an object that is returning to its place back in the socket that it started in, if there is
// one and it is free. Returns that socket, or 0.
uint32_t sockets_restore(socket_set *set, object_slot slot);

// Returns the socket that the object has now left, or 0.
uint32_t sockets_vacate(socket_set *set, object_slot slot);
