// What the parts of the simulation of loose objects share.
#pragma once

#include "scene/loose.h"
#include "scene/loose/dynamics.h"
#include "scene/loose/touches.h"

// A hand pressing on an awake object.
typedef struct {
    blow struck;  // Its point is in the object's frame.
    double until; // By the simulation's clock.
    rigid *ram;   // Owned; made when first needed.
    bool borne;   // In this step, contacts with the tool have carried it.
} shove;

typedef struct {
    uint32_t object;
    rigid *body;         // Owned. A passenger's velocity is relative to its carrier.
    pose anchor;         // It has stayed near this...
    float still_seconds; // ...for so long.
    float awake_seconds;
    bool leaving; // On waking, it also woke what rested on it.
    shove shoves[HAND_SIDES];

    // Of the step under way.
    vec3 pressed;     // The way that it is pressed or hit, also through other objects; or zero.
    float jarred;     // A hard hit has yet to wake so many layers of its neighbours.
    uint32_t carrier; // What it should ride on.
    bool flying, advanced;
} awake_object;

// How a hand is moving an object.
typedef struct {
    pose before, after; // The last step of the hand...
    float seconds;      // ...took this long...
    double until;       // ...and drags what touches the object until then.
    vec3 felt;          // The velocity that its passengers have got used to.
    double jolted_until;
    vec3 up; // In its frame, when its passengers were last woken.
} drive;

// Kept for every object, and read only when it or a neighbour moves.
typedef struct {
    uint32_t awake;     // Its place among the awake, from 1; or 0.
    bool disturbed;     // It is no longer as its author put it.
    bool unpacked;      // It has been looked at as part of a block.
    bool burdened;      // Sleepers may be resting on it as it was...
    pose burden;        // ...here.
    blow resisted;      // What it fell asleep under...
    double resisted_at; // ...and when that last came again.
    bool snagged;       // As a passenger, it was last brought up against something.
    drive driven;
} object_notes;

struct loose {
    surroundings all;
    const item *items;
    loose_listener *listen;
    void *context;
    object_notes *notes;
    list awake;
    touch_set touches;
    grid_cache cache;
    dynamics *solver; // Made when something first wakes.
    double clock;     // Seconds; the start of the next step.
};

static inline object_notes *notes_of(const loose *bodies, uint32_t object) {
    return &bodies->notes[object - 1];
}

// Waking another object may move the list, and putting one to sleep reorders it.
static inline awake_object *awake_at(const loose *bodies, size_t index) {
    return (awake_object *)bodies->awake.items + index;
}

// NULL for one that is not awake, and for (0) the static scene.
static inline awake_object *awake_of(const loose *bodies, uint32_t object) {
    uint32_t place = object ? notes_of(bodies, object)->awake : 0;
    return place ? awake_at(bodies, place - 1) : NULL;
}

static inline bool is_sleeper(const loose *bodies, uint32_t object) {
    const object_state *state = object_at(bodies->all, object);
    return !state->joint && !state->locked && !state->socket && !state->holder &&
           !notes_of(bodies, object)->awake;
}

static inline const object_shape *shape_of(const loose *bodies, uint32_t object) {
    return baked_shape(bodies->all.baked, object_at(bodies->all, object)->shape);
}

static inline void tell_moved(const loose *bodies, uint32_t object) {
    bodies->listen(object, false, bodies->context);
}
