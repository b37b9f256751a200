// Predicts one user with the server's own step, and keeps that in line with what the server says.
//
// It has two predicted states. `base` has had the inputs that the server has answered, and `ahead`
// all that were sent. When a state disagrees with `base`, or brings news of objects, `base` is put
// right and `ahead` is made from it again by replaying the inputs that are still on their way.
//
// Among machines it matters in which tick an input is applied. `ahead` has each in the tick that it
// was predicted for, which the server waits for; `base` has it in the one that the server reports.
//
// Where the body needs a part of the scene that is missing, it stays where the server last had it,
// and only the head and hands are stepped. A state that has needed such a part is not held to the
// server's, and is restated once the part is there.
#pragma once

#include "clients/solver/ballistic.h"
#include "clients/solver/crowd.h"
#include "clients/solver/input_clock.h"
#include "clients/solver/predicted_state.h"
#include "collision/geometry/layers.h"
#include "collision/serialize.h"
#include "proto/packed/packed.h"

// The server's last word on an object.
typedef struct {
    object_view view;
    object_links links;
    bool solid;  // As it was authored.
    bool flying; // In the last state.
} received_object;

typedef struct {
    user_input input;
    double elapsed; // On the input clock.
} pending_input;

typedef struct {
    layered_scene scene;
    predicted_state base, ahead;
    predicted_state preview;      // `ahead`, with a frame that was not sent or a part of a tick.
    const predicted_state *shown; // One of the last two; NULL until the first state.
    user_cache cache;
    list joints, received_list;
    received_object *received; // The items of `received_list`.
    crowd others;
    ballistics ballistics;
    list pending;          // Of pending_input, oldest first.
    bool kept[HAND_SIDES]; // The keep-contact rule settled that hand in the last input.

    input_clock clock;
    bool timed; // The scene has machines, so inputs say their tick.
    uint64_t tick;
    bool mispredicted; // `base` is known to be wrong, until a restatement comes.
    bool asking;       // The next input is to ask for one...
    uint32_t asked_at; // ...as this one last did.
} predictor;

typedef struct {
    bool failed;    // The state does not fit the scene, or memory ran out.
    bool corrected; // It showed a prediction to be wrong, and is the first to do so.
    bool replayed;
    bool following; // The prediction lacked a part, so this is no correction, and has no hashes.
    bool restated;
    uint32_t predicted_hash, restated_hash; // Of the user's whole state, if it was restated.
} reconcile_result;

// `objects` is from the welcome, and `baked` must outlive the predictor. Returns NULL when they do
// not fit each other, or memory runs out.
predictor *predictor_create(const baked_scene *baked, proto_value objects, uint32_t tick_rate);
void predictor_free(predictor *predictor);

// Takes in a state of a user who has a body, which `receiver` has just decoded.
reconcile_result predictor_confirm(predictor *predictor, const packed_receiver *receiver,
                                   const proto_state *state);

// Takes in the `solver` of an event. Returns false if that does not fit, or memory runs out.
bool predictor_edit(predictor *predictor, proto_value edit);

// Whether a query has needed a missing part since the last call. The cache is then emptied.
bool predictor_missed(predictor *predictor);

// The rest need a state to have been confirmed.

// Gives an input that is about to be sent its tick.
void predictor_stamp(predictor *predictor, user_input *input);

// Steps by an input as the server will decode it. Its `restate` is to be what `asking` is now.
// Returns false when out of memory.
bool predictor_send(predictor *predictor, const user_input *input);

// Shows a frame that is not sent, and that the next call forgets.
void predictor_preview(predictor *predictor, const user_input *input);
