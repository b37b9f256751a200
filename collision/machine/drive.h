// Joints that move by themselves: powered ones, springs and animations.
//
// Between commands, where one should be is a function of the room's tick. The server and a
// predictor run the same ticks through the same code, so a rider is predicted exactly.
#pragma once

#include "collision/machine/stroke.h"

// Makes a joint that has been put at its value stay there, return to its spring, or loop.
void drive_start(const collision_world *collision, object_slot slot, uint32_t tick);

// Sends a powered joint toward a value, after this tick. Until then it goes on as it was.
void drive_order(const collision_world *collision, object_slot slot, float goal, uint32_t tick);

// Stops it where it is.
void drive_halt(const collision_world *collision, object_slot slot);

// Whether drive_run has anything to do.
static inline bool drive_is_running(const collision_world *collision, object_slot slot) {
    const object_state *object = object_at(collision, slot);
    const joint_def *joint = &object_model_of(collision, slot)->joint;
    if (joint->powered)
        return object->id && (object->value != object->drive.goal || object->drive.ordered);
    return joint->sprung && object->value != joint->spring && object->joint && object->id &&
           !object->holder && !object->locked;
}

// Whether it goes on for ever.
static inline bool drive_loops(const collision_world *collision, object_slot slot) {
    const joint_def *joint = &object_model_of(collision, slot)->joint;
    return joint->loops && object_at(collision, slot)->drive.goal > 2 * joint->max;
}

typedef enum {
    DRIVE_GOING,
    DRIVE_ARRIVED,
    DRIVE_BLOCKED, // Just now. A powered joint then stays stopped; an animation waits.
} drive_outcome;

// A moment: the end of a tick, or so much of the way through the next.
typedef struct {
    uint32_t tick;
    float fraction;
    float tick_seconds;
} machine_time;

// Moves a joint that was last run one tick before, or in this tick for one with a fraction.
drive_outcome drive_run(const machine_context *context, object_slot slot, machine_time time);
