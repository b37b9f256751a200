// Makes nodes and packets from a downloaded part (collision/geometry/part.h).
//
// Each is a block of its own. They have few sizes, so the heap reuses all that a part gives back.
#pragma once

#include "clients/solver/arena.h"
#include "collision/geometry/part.h"

typedef struct listed_obstacle {
    obstacle obstacle;
    struct listed_obstacle *next;
} listed_obstacle;

typedef struct part {
    box_node root; // Its parent's tree leads here.
    region extent;
    char name[PART_NAME_BYTES];
    uint32_t size;
    uint32_t first_packet, packet_count; // Under its root, in whichever part.
    uint32_t shape;                      // From 1, or 0 for the static scene.
    struct part *next;                   // That its parent names.
    uint32_t missed_until;               // See parts.c.

    // All zero while it is missing and nobody has been asked to fetch it.
    struct {
        enum { PART_MISSING, PART_ASKED, PART_HELD } state;
        struct part *first_child;
        listed_obstacle *obstacles;
        arena blocks;
        uint32_t block_count;
    } own;
} part;

// Both return false when out of memory, and leave the part to be emptied.

// Sets the roots of the layers and shapes in the first part. bvh_packets has space for all.
bool part_read_first(part *first, baked_scene *baked);

// `bytes` are the whole of a part that is missing.
bool part_read(part *missing, const uint8_t *bytes);

// Gives a part the root of one that is missing: a query that reaches its box finds no packet there.
void part_set_missing(part *missing);
