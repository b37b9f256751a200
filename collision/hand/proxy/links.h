// What stops the links of a hand on their way, and what they touch where they have come to.
//
// A step is first planned against planes alone: those of the contacts that the links have kept.
// One search around all the links then finds their new contacts, and shows whether the plan was
// possible. If not, it is planned again, with a sweep for each link that was stopped.
#pragma once

#include "collision/hand/proxy/state.h"

// A plane in scene space that one link stays in front of.
typedef struct {
    vec3 point, normal;
    object_slot object;
    int link;
} link_plane;

typedef struct {
    const query_set *near;
    uint32_t swept;  // Links that meet all that is near as they move. The others meet only planes.
    uint32_t planed; // Links that have a plane.
    int plane_count;
    link_plane planes[HAND_JOINTS];
} link_obstacles;

// The nearest triangle to each link, in the frame of its object.
typedef struct {
    uint32_t found; // Bit j: hits[j] and objects[j] are set.
    mesh_hit hits[HAND_JOINTS];
    object_slot objects[HAND_JOINTS];
} link_hits;

// Sets the planes to those of the kept contacts.
void links_keep_planes(link_obstacles *obstacles, const proxy *proxy);

// Searches around the `links`, and leaves what was found for the others. Of those that were not
// swept, it returns the ones that could not have come straight from where they are in `from`.
//
// Each casts its motion as a ray of its own thickness. A ray that is short beside the link's
// clearance at its end can meet nothing, and only the others are held against the triangles.
uint32_t links_search(link_hits *found, const proxy *proxy, const link_obstacles *obstacles,
                      uint32_t links, const hand_form *from);

// Makes the hits the contacts of those `links`, whose radii may then grow toward the `target`'s.
void links_keep_contacts(const link_hits *found, proxy *proxy, uint32_t links,
                         const hand_form *target);
