// What outlasts a world. The scene may have been edited by the time that it is restored.
//
// It goes by names and is in world space, since an edit can change ids and the scene's origin.
#pragma once

#include "collision/ids.h"
#include "scene/description.h"
#include "world/dynamics/saved_motion.h"

typedef enum { LOCK_AS_AUTHORED, LOCK_ON, LOCK_OFF } saved_lock;

// Why what was saved has no place in the scene as it is now.
typedef enum {
    ORPHAN_NONE,
    ORPHAN_MISSING,    // Nothing has its name, or that of what it copies.
    ORPHAN_CHANGED,    // That has another kind of joint, or one that is now locked.
    ORPHAN_NO_PARENT,  // It was spawned as a part of a copy that is an orphan.
    ORPHAN_NAME_TAKEN, // It is a copy, and another object has its name...
    ORPHAN_TOO_MANY,   // ...or the world is full.
    ORPHAN_TOO_FAR,    // Its place is out of the scene's range.
    // With these two the object is in the world, but not where it was.
    ORPHAN_NO_SOCKET, // Its socket has gone, or does not take it.
    ORPHAN_BLOCKED,   // Its place is inside something.
    ORPHAN_OUTDATED,  // No orphan: another state of the same object was taken.
} orphan_reason;

// A world's objects, and as many orphans.
enum { SAVED_MOST_ORPHANS = SCENE_MAX_OBJECTS, SAVED_MOST_OBJECTS = 2 * SCENE_MAX_OBJECTS };

// How a spawned object came to be.
typedef struct {
    const char *like; // The name of the scene's object. NULL if it is that object itself.
    object_id id;
    object_id whole; // The id of the top object that it was spawned as a part of, or 0.
    double position[3], rotation[4];
} saved_origin;

typedef struct {
    const char *name;
    saved_origin spawned;
    saved_lock lock;
    joint_type joint;
    double value;       // Of a joint, for which the pose counts only with a socket.
    double target;      // Where a joint that is `running` goes. A loop's is beyond its end.
    const char *socket; // The one that it sits in, or NULL...
    const char *parent; // ...and the name of the object that has that socket, or NULL.
    double position[3], rotation[4]; // The rotation is of unit length.
    saved_motion motion;
    bool removed;  // Then the name is all that counts.
    bool running;  // A powered joint is on its way.
    bool out;      // A screw has come out, and is as any loose object.
    bool embedded; // A command put it inside something, so an edit is not to blame for that.
    bool unmoved;  // Nobody has moved it, so it goes wherever an edit puts it.
    orphan_reason orphaned; // Why it is an orphan, if it is. A world does not read this.
} saved_object;

// Where a user stood.
typedef struct {
    bool known;
    double feet[3];
    float yaw;
    // What they stood on may move on before they are back, so they go by its frame if it is there.
    object_id ground;
    double feet_on_ground[3];
    float yaw_on_ground;
    bool edited;  // The scene has been since, so the place may be gone or walled in.
    bool sealed;  // It was walled in already.
    float height; // Of the body, or 0 if that is not known.
} saved_stance;
