// What outlasts a world. The scene may have been edited by the time that it is restored.
//
// It goes by names and is in world space, since an edit can change ids and the scene's origin.
#pragma once

#include "collision/ids.h"
#include "scene/description.h"
#include "world/dynamics/saved_motion.h"

typedef enum { LOCK_AS_AUTHORED, LOCK_ON, LOCK_OFF } saved_lock;

// How a spawned object came to be.
typedef struct {
    const char *like; // The name of the scene's object. NULL if it is that object itself.
    object_id id;
    double position[3], rotation[4];
} saved_origin;

typedef struct {
    const char *name;
    bool removed; // Then the name is all that counts.
    saved_lock lock;
    saved_origin spawned;
    joint_type joint;
    double value;                    // Of a joint, for which it is all that counts.
    const char *socket;              // The one that it sits in, or NULL.
    double position[3], rotation[4]; // The rotation is of unit length.
    saved_motion motion;
} saved_object;

// Where a user stood.
typedef struct {
    bool known;
    double feet[3];
    float yaw;
} saved_stance;
