// What an audit has counted and found.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"

typedef enum {
    COUNT_MOVES, // Inputs of random walkers.
    COUNT_SUB_MOVES,
    COUNT_MILLIMETRES,
    COUNT_TELEPORTS,
    COUNT_REFUSALS,
    COUNT_FALLS_OUT,
    COUNT_PLACES,    // From which leaving was tried. The server's help was needed...
    COUNT_PITS,      // ...at so many that were dropped or teleported into,
    COUNT_NOOKS,     // and at so many that were walked into.
    COUNT_WAYS_BACK, // Upright walks that were retraced.
    COUNT_ROUTES,
    COUNT_ROUTE_ASKED, // Millimetres commanded along routes,
    COUNT_ROUTE_MADE,  // and made good.
    COUNT_RIDDEN,      // Among machines: moves on ground that was moving,
    COUNT_BOARDINGS,   // steps or teleports onto a machine,
    COUNT_LADEN,       // and moves with something in a hand.
    COUNT_COMMANDS,
    COUNT_BLOCKED, // Stops of machines that met something.
    COUNT_KINDS
} count_kind;

typedef enum {
    FAULT_CROSSING, // A body or a head came too near to a triangle, or went through it.
    FAULT_RULE,     // Too fast, a teleport that should have been refused, standing on nothing.
    FAULT_TRAPPED,
    FAULT_ROUTE, // A led walker was slow, or did not arrive.
    FAULT_KINDS
} fault_kind;

enum { AUDIT_MAX_NOTES = 12 };

typedef struct {
    fault_kind kind;
    const char *what;
    double figure;
    vec3 where;            // In scene space.
    uint64_t walker, move; // Among machines, a room and its tick...
    const char *object;    // ...and the name of what was met, or NULL.
} fault_note;

// All zero is empty.
typedef struct {
    uint64_t counts[COUNT_KINDS], faults[FAULT_KINDS];
    double deepest;      // The most that any body or head came within its radius of a triangle.
    double slowest_loss; // The greatest share of the commanded distance that a route lost.
    fault_note notes[AUDIT_MAX_NOTES]; // The first faults.
    int note_count;
} audit_result;

void audit_result_fault(audit_result *result, fault_note note);
void audit_result_add(audit_result *total, const audit_result *part);
uint64_t audit_result_fault_count(const audit_result *result);
