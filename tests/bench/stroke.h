// Recorded hands, laid on an object and moved over it.
#pragma once

#include "tests/bench/bench_user.h"
#include "tests/grasps/test_object.h"

enum { STROKE_RECORDINGS = 6 };

// The data folder's objects, and its recordings of hands in motion.
typedef struct {
    list test_objects;
    list
        shapes[STROKE_RECORDINGS]; // Of hand_input: a right hand at each step, in its palm's frame.
} stroke_data;

bool stroke_data_load(stroke_data *recorded, const char *data, failure *error);
void stroke_data_free(stroke_data *recorded);

typedef struct {
    float depth; // How far the tracked hand is below where it would first touch; negative for over.
    float pace;  // 1 strokes the object, and 0 stays in one place.
} stroke_style;

#define STROKING ((stroke_style){.depth = 0.01F, .pace = 1})
#define PRESSING ((stroke_style){.depth = 0.04F, .pace = 0})
#define IN_THE_AIR ((stroke_style){.depth = -0.3F, .pace = 1})

// One user at one object, which is locked so that closing fingers do not carry it off.
typedef struct {
    const test_object *tested;
    object_state object;
    bench_user user;
    list inputs; // Of user_input. The first STROKE_LEAD_IN bring the hand down from above.
} stroke;

enum { STROKE_LEAD_IN = 20 };

void stroke_plan(stroke *pass, const test_object *object, const list *shapes, stroke_style style);
void stroke_free(stroke *stroke);

// The inputs after the lead-in.
static inline const user_input *stroke_inputs(const stroke *stroke) {
    return (const user_input *)stroke->inputs.items + STROKE_LEAD_IN;
}

static inline size_t stroke_steps(const stroke *stroke) {
    return stroke->inputs.count - STROKE_LEAD_IN;
}

// Both take a stroke, as a timed case does: the one plays its lead-in, and the other the rest.
void stroke_begin(void *pass);
void stroke_play(void *pass);

// A link of the tracked hand, in scene space.
capsule stroke_tracked_link(const stroke *stroke, const user_input *input, int link);

static inline proxy *stroke_proxy(stroke *stroke) {
    return &stroke->user.state.hands[HAND_RIGHT].proxy;
}

// Whether it is one of the scans, and has `only` in its name.
bool stroke_is_wanted(const test_object *object, const char *only);
