// Changes to a world that come from outside it: from an instructor, or from an application.
//
// Objects are named by their ids here, and positions are in world space. Each change takes effect
// at once, or if it is refused not at all. Call world_collect after each for its events, since
// those name a slot that the next change may give to another object.
#pragma once

#include "world/world.h"

typedef enum {
    STEER_DONE,
    STEER_NO_OBJECT,    // None has that id; or for a spawn, none in the scene has that name.
    STEER_NAME_TAKEN,   // By an object that is in the room.
    STEER_TOO_MANY,     // The scene's objects and the spawned ones are at SCENE_MAX_OBJECTS.
    STEER_OUT_OF_RANGE, // Farther than SCENE_MAX_EXTENT from the middle of the scene.
    STEER_JOINTED,      // It is one of the scene's own joints: it has a value to set, and no pose.
    STEER_NOT_JOINTED,
    STEER_NO_BODY, // The user is a spectator.
    STEER_NO_FLOOR,
    STEER_NO_ROOM,
    STEER_NO_MEMORY,
} steer_result;

// An object is put exactly there, as by a scene file, and stays until it is disturbed; or it
// `falls`. A socket that would take it if it were let go there does so.
typedef struct {
    double position[3];
    double rotation[4]; // All zero keeps the one that it has. Any other length will do.
    bool falls;
} steer_place;

// Adds a copy of the scene's object with the name `like`, present or not, which sockets accept as
// they do that one. `name` is printable UTF-8 within SCENE_MAX_NAME_BYTES, or NULL for one made up.
steer_result steer_spawn(world *room, const char *like, const char *name, const steer_place *place,
                         uint32_t *id);

// All of these take the object out of any hand, but for unlocking.
steer_result steer_remove(world *room, uint32_t id);

// A spawned object takes its joint along, at the value that it has.
steer_result steer_move(world *room, uint32_t id, const steer_place *place);

// Moves a joint, locked or not, toward a value. It stops at its stops, and at whoever is in its
// way.
steer_result steer_turn(world *room, uint32_t id, double value);

// Nothing moves a locked object, jointed or loose. A loose one falls when it is unlocked.
steer_result steer_lock(world *room, uint32_t id, bool locked);

// Puts a user on the floor at or near `feet`, facing `yaw` unless that is NULL. They let go of all.
steer_result steer_user(world *room, uint32_t user, const double feet[3], const double *yaw);

// Makes the objects as the scene has them, and with `users` sends everyone to their spawn.
void steer_reset(world *room, bool users);
