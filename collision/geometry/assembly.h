// Objects form trees. A child's frame is its parent's, then its socket or its joint.
//
// An object's *parts* are itself and all that is below it. They move, collide and are weighed as
// one, so wherever an object is the thing that moves, its parts are meant too.
#pragma once

#include "collision/geometry/collision_world.h"

// No object has more parents above it than this, unless a whole assembly is put on top.
enum { ASSEMBLY_MOST_DEPTH = 32 };

// Makes the object a child of `parent`, or (0) of nothing. It moves neither.
void assembly_attach(const collision_world *collision, object_slot slot, object_slot parent);

// Goes through an object's parts, each before its children:
// for (object_slot part = top; part; part = assembly_next(collision, top, part))
INLINE_IF_NATIVE object_slot assembly_next(const collision_world *collision, object_slot top,
                                           object_slot part) {
    if (object_at(collision, part)->first_child)
        return object_at(collision, part)->first_child;
    for (; part != top; part = object_at(collision, part)->parent)
        if (object_at(collision, part)->next_sibling)
            return object_at(collision, part)->next_sibling;
    return 0;
}

INLINE_IF_NATIVE object_slot assembly_root(const collision_world *collision, object_slot slot) {
    while (object_at(collision, slot)->parent)
        slot = object_at(collision, slot)->parent;
    return slot;
}

// Whether `part` is one of the parts of `top`. Either may be 0, and then it is not.
INLINE_IF_NATIVE bool assembly_has(const collision_world *collision, object_slot top,
                                   object_slot part) {
    while (part && part != top)
        part = object_at(collision, part)->parent;
    return part != 0;
}

// Where a part would be with `top` at `at`.
pose assembly_pose(const collision_world *collision, object_slot top, pose at, object_slot part);

// The radius, about the object's own centre, that holds all of its parts.
float assembly_radius(const collision_world *collision, object_slot top);

// In kilograms. Only what the file gives counts.
float assembly_mass(const collision_world *collision, object_slot top);

// Whether the object is fixed to the scene, through joints or a lock, and so is solid to bodies.
bool assembly_is_anchored(const collision_world *collision, object_slot slot);

// Whether it, or something above it, moves by itself: by power or by a spring.
bool assembly_is_driven(const collision_world *collision, object_slot slot);

// What stands for a part in a push or a contact: the loose object at its root, or else itself. For
// (0) the static scene, 0.
INLINE_IF_NATIVE object_slot assembly_body(const collision_world *collision, object_slot slot) {
    return !slot || !object_at(collision, slot)->parent || assembly_is_anchored(collision, slot)
               ? slot
               : assembly_root(collision, slot);
}

// Whether the object is, or is a part of, a rider of `carrier` or of one of its parts (riders.h).
INLINE_IF_NATIVE bool object_rides_on(const collision_world *collision, object_slot slot,
                                      carrier_ref carrier) {
    const object_state *root = object_at(collision, assembly_root(collision, slot));
    if (!root->carrier || root->holder)
        return false;
    return root->carrier == carrier ||
           (!carrier_is_hand(root->carrier) &&
            assembly_has(collision, carrier_slot(carrier), carrier_slot(root->carrier)));
}

// Takes the carrier's riders out of `near`, and returns whether there were any.
bool query_set_remove_riders(query_set *near, carrier_ref carrier);

// Takes an object's parts out, or puts the solid ones in. Both do nothing for 0.
void query_set_remove_parts(query_set *near, object_slot top);
void query_set_add_parts(query_set *near, object_slot top);

// These triangles, with the anchored joints and their parts that `probe` may reach: what bodies,
// heads and teleports meet.
void query_set_of_barriers(query_set *near, const collision_world *collision, mesh_bvh statics,
                           capsule probe);
void query_set_add_barriers(query_set *near, capsule probe);
