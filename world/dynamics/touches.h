// Where the awake objects touch what is around them, in one step.
//
// Each pair of parts is searched once, from its smaller side. Its contacts, the forces that they
// bore and its front (pieces.h) are kept from step to step, and it is searched again only once one
// has moved against the other.
#pragma once

#include "collision/geometry/collision_world.h"
#include "world/dynamics/manifold.h"
#include "world/dynamics/piece_sweep.h"

typedef struct {
    list pairs, contacts, fronts, first_list;
    uint32_t *first; // The items of `first_list`: for each slot, its first pair, from 1.
    list index;      // A hash table of the pairs' numbers, by their parts.
} touch_table;

// How an object in a crowd is about to move, in one step.
typedef struct {
    vec3 shift;
    float swing; // The farthest that its turn takes any point.
    bool crowded;
} touch_motion;

// All zero has space for no object.
typedef struct {
    collision_world collision;
    const hull_trees *trees;
    touch_table now, before;
    list motions; // For each slot, and first for the scene.
} touch_set;

// Among many moving objects, each hit that only a sweep finds holds up all that follow. So there
// contacts are also found as far ahead as the objects are about to move.
static inline touch_motion *touches_motion_of(const touch_set *set, object_slot slot) {
    return (touch_motion *)set->motions.items + slot;
}

// A contact as one of its two objects has it, at their poses when it was found. Both are as
// assembly_body gives them.
typedef struct {
    object_slot other;  // 0 for the static scene.
    vec3 point, normal; // On the other; the normal points toward this object.
    float gap;          // Beyond the distance at which it would rest; negative when closer.
    bool fresh;         // The two did not touch in the last step.
    bool ahead;         // They do not touch yet.
    vec3 *force;        // As a rigid_contact's. It stays where it is until more are found.
} touch;

void touches_close(touch_set *set);

// Makes space for so many objects. Returns false when out of memory.
bool touches_reserve(touch_set *set, uint32_t objects);

// Keeps no contact for the next step, since an object may now be another.
void touches_forget(touch_set *set);

// Starts a step, with no contacts.
void touches_begin(touch_set *set);

// Adds those of one object. Returns false if it cuts into something, which then gives it none.
bool touches_find(touch_set *set, object_slot slot);

// Whether a part of `top` meets things. A pivot may have only a mesh that is drawn.
static inline bool touches_part_counts(const collision_world *collision, object_slot top,
                                       object_slot part) {
    return object_at(collision, part)->solid ||
           (part == top && !object_at(collision, top)->first_child);
}

// As piece_sweep, for a part and another or (0) the static scene, from where they are to `goals`.
// Two parts that cut each other pass freely, and one that cuts the scene hits it at once.
bool touches_sweep(touch_set *set, const object_slot parts[2], const pose goals[2], bool may_shift,
                   sweep_result *result);

// The two were at least this far apart when their contacts were found. It is 0 if none were.
float touches_clearance(const touch_set *set, object_slot part, object_slot other);

// Whether an object would have a contact with another, were that one at `other_at`.
bool touches_would_meet(const touch_set *set, object_slot slot, object_slot other, pose other_at);

typedef struct {
    const touch_set *set;
    object_slot object;
    uint32_t pair, contact;
    bool ahead; // Set it to be given those contacts too.
} touch_cursor;

// Goes through an object's contacts:
// for (touch_cursor at = touches_of(set, slot); touches_next(&at, &found);)
touch_cursor touches_of(const touch_set *set, object_slot slot);
bool touches_next(touch_cursor *at, touch *found);
