// Changes to a world that come from outside it: from an instructor, or from an application.
//
// Objects are named by their ids here, and positions are in world space. Each change takes effect
// at once, or if it is refused not at all. Call world_collect after each for its events, since
// those name a slot that the next change may give to another object.
#pragma once

#include "world/world.h"

typedef enum {
    COMMAND_DONE,
    COMMAND_NO_OBJECT,    // None has that id; or for a spawn, none in the scene has that name.
    COMMAND_NAME_TAKEN,   // By an object that is in the world.
    COMMAND_TOO_MANY,     // The scene's objects and the spawned ones are at SCENE_MAX_OBJECTS.
    COMMAND_OUT_OF_RANGE, // Farther than SCENE_MAX_EXTENT from the middle of the scene.
    COMMAND_JOINTED, // It is one of the scene's own joints: it has a value to set, and no pose.
    COMMAND_NOT_JOINTED,
    COMMAND_BLOCKED,     // Something keeps the joint from moving at all.
    COMMAND_INTERLOCKED, // It is powered, and what it requires does not hold.
    COMMAND_NO_BODY,     // The user is a spectator.
    COMMAND_NO_FLOOR,
    COMMAND_NO_SPACE,
    COMMAND_NO_MEMORY,
} command_result;

// An object is put exactly there, as by a scene file, and stays until it is disturbed; or it
// `falls`. A socket that would take it if it were let go there does so.
typedef struct {
    double position[3];
    double rotation[4]; // All zero keeps the one that it has. Any other length will do.
    bool falls;
} object_placement;

// Adds a copy of the scene's object with the name `like`, present or not, and of its parts. Sockets
// accept a copy as they do its model. `name` is printable UTF-8 within SCENE_MAX_NAME_BYTES, or
// NULL for one made up.
command_result command_spawn(world *world, const char *like, const char *name,
                             const object_placement *placement, object_id *id);

// All of these take the object out of any hand, but for unlocking. Its parts go with it.
command_result command_remove(world *world, object_id id);

// A spawned object takes its joint along, at the value that it has.
command_result command_move(world *world, object_id id, const object_placement *placement);

// Moves a joint, locked or not, toward a value. It stops at its stops, and at whoever is in its
// way, and takes along whoever is on it. A powered one only sets out; a screw may come out.
command_result command_turn(world *world, object_id id, double value);

// No hand moves a locked object, and a machine stops. A loose one falls when it is unlocked.
command_result command_lock(world *world, object_id id, bool locked);

// Puts a user on the floor at or near `feet`, facing `yaw` unless that is NULL. They let go of all.
command_result command_move_user(world *world, user_id user, const double feet[3],
                                 const double *yaw);

// Who or what keeps a layer from coming on.
typedef struct {
    user_id user;
    object_id object;
} layer_blocker;

// Switches one of the scene's layers, which are numbered from 1. What stood on it falls. Loose
// objects in its way are shifted clear, or else go back to their places; a user blocks it.
command_result command_layer(world *world, uint32_t layer, bool on, layer_blocker *blocker);

// Makes the objects and layers as the scene has them, and with `users` sends everyone to their
// spawn. Whoever is in the way of a layer goes there in any case.
void command_reset(world *world, bool users);
