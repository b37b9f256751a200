// A room's objects, and what follows when hands take, move and let go of them.
//
// A user's step moves only what that user holds. Everything else happens here: joints report their
// stops, sockets fill and empty, loose objects are woken and simulated, and lost ones return.
#pragma once

#include "collision/user.h"
#include "scene/joints.h"
#include "scene/list.h"
#include "scene/loose.h"
#include "scene/sockets.h"

// It must stay at one address while it is open.
typedef struct {
    const scene *loaded;
    surroundings all; // Owns its objects and their index, but not its users.
    joint_set joints;
    socket_set sockets;
    loose *falling;
    list events;       // Of step_event, in order. The caller removes them.
    uint64_t stamp;    // The tick that a change made now belongs to. The caller advances it.
    uint64_t *changed; // For each object, the stamp of its last change.
    uint64_t any_changed;
} contents;

// Puts every object in its place. Returns false when out of memory, and is to be closed either way.
bool contents_open(contents *things, const scene *loaded);
void contents_close(contents *things);

// Where the scene puts an object.
pose contents_place_of(const contents *things, uint32_t id);

void contents_mark_changed(contents *things, uint32_t object);
void contents_record(contents *things, step_event event);

// Draws the consequences of a grab.
void contents_take(contents *things, const step_event *grab);

// An object that was let go, and that no other hand has, goes into a socket or falls.
void contents_release(contents *things, const step_event *release, vec3 eyes);

// Draws the consequences of what the hands moved and struck in the user's last step, of `seconds`.
void contents_follow(contents *things, const user_state *user, float seconds);

// Lets time pass for the loose objects.
void contents_step(contents *things, float seconds);
