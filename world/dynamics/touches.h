// Where the awake objects touch what is around them, in one step.
//
// Searching two scanned meshes is the dearest thing that a step does. So each pair is searched
// once, from its smaller side, and what was found is kept until one has moved against the other.
#pragma once

#include "base/list.h"
#include "collision/geometry/collision_world.h"

// Contacts are found this far ahead. A faster approach is stopped by the sweep, and is a contact in
// the step after.
#define CONTACT_MARGIN 0.002F

typedef struct {
    list pairs, contacts, first_list;
    uint32_t *first; // The items of `first_list`: for each slot, its first pair, from 1.
} touch_table;

// All zero has space for no object.
typedef struct {
    collision_world collision;
    touch_table now, before;
} touch_set;

// A contact as one of its two objects has it, at their present poses. Both are as assembly_body
// gives them.
typedef struct {
    object_slot other;  // 0 for the static scene.
    vec3 point, normal; // On the other; the normal points toward this object.
    vec3 own;           // On this object, in its frame.
    float gap;          // Beyond the distance at which it would rest; negative when closer.
    bool fresh;         // The two did not touch in the last step.
} touch;

void touches_close(touch_set *set);

// Makes space for so many objects. Returns false when out of memory.
bool touches_reserve(touch_set *set, uint32_t objects);

// Keeps no contact for the next step, since an object may now be another.
void touches_forget(touch_set *set);

// The same for the contacts of one object, whose parts have changed or moved.
void touches_reshape(touch_set *set, object_slot slot);

// Starts a step, with no contacts.
void touches_begin(touch_set *set);

// Adds those of one object. Returns false if it cuts into something, which then gives it none.
bool touches_find(touch_set *set, object_slot slot, grid_cache *cache);

typedef struct {
    const touch_set *set;
    object_slot object;
    uint32_t pair, contact;
} touch_cursor;

// Goes through an object's contacts:
// for (touch_cursor at = touches_of(set, slot); touches_next(&at, &found);)
touch_cursor touches_of(const touch_set *set, object_slot slot);
bool touches_next(touch_cursor *at, touch *found);
