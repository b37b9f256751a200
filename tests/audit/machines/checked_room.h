// A real world, in which every body, head, hand, loose object and machine is checked against the
// authored triangles. Of the solver it takes only where it says that things are.
#pragma once

#include "tests/audit/audit_result.h"
#include "tests/audit/audit_scene.h"
#include "world/users.h"
#include "world/world.h"

enum { ROOM_USERS = 6 };

typedef struct checked_room checked_room;

// The static scene in slot 0, and then the objects.
typedef struct {
    const solid *mesh;
    point3 middle; // In its own frame...
    double radius; // ...of a ball around it.
    pose at;
    frame3 frame, last_frame; // Now, and at the last check of the whole room.
    point3 centre;
    bool moved;   // Since that check.
    bool barrier; // It is solid to bodies.
    bool handled; // A hand may have moved it since then.
    bool put;     // It has been moved with no sweep since that check.

    object_view view; // As of the last step or command.
    bool waits;       // It is an animation that has told of being blocked.
} checked_object;

// An object as one user last met it.
typedef struct {
    pose at;
    frame3 frame;
    bool barrier; // It is solid to them, which a part that was fastened around them is not yet.

    // A joint that a hand moves stops only at bodies and heads. Once it has run into these, they
    // pass through it until they are clear.
    bool in_hand[HAND_SIDES], in_legs;
} met_object;

typedef struct {
    body_observer observer;
    checked_room *room;
    user_id id;
    met_object *met;
    vec3 feet; // The body as last reported.
    float height;
    avatar_view seen; // At the last check of the whole room.
    uint32_t seq;
    object_slot deck; // What they have stood still on, or 0...
    point3 on_deck;   // ...and where, in its frame.
} checked_user;

// It points into itself, so it stays where checked_room_open put it.
struct checked_room {
    const audit_scene *audited;
    audit_result *result;
    uint64_t number;
    world *world;
    checked_object *objects;
    uint32_t count; // With the static scene.
    checked_user users[ROOM_USERS];
};

// From the file's units to a value's.
static inline double unit_of(const source_joint *joint) {
    return joint->type == JOINT_HINGE || joint->type == JOINT_SCREW ? M_PI / 180 : 1;
}

void checked_room_open(checked_room *room, const audit_scene *audited, uint64_t number,
                       audit_result *result);
void checked_room_close(checked_room *room);

// Checks all that has come of a step of so many seconds, or (0) of a command.
void checked_room_check(checked_room *room, double seconds);

// Whether a ball is clear of the scene and the objects.
bool checked_room_has_space(const checked_room *room, point3 centre, double radius);

// The first barrier on the way from a to b. Sets `slot` if there is one.
solid_hit checked_room_cast(const checked_room *room, point3 a, point3 b, double inset,
                            object_slot *slot);

void checked_room_fault(checked_room *room, fault_kind kind, object_slot slot, vec3 where,
                        const char *what, double figure);
