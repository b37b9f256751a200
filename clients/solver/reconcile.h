// Whether a prediction came true. Nothing here has a tolerance: the numbers are equal or not.
#pragma once

#include "clients/solver/predicted_state.h"
#include "proto/packed/packed.h"

bool verdict_object_agrees(const object_state *predicted, const object_view *told);

// Against the state that `receiver` has just decoded, whose own avatar is `told`.
bool verdict_rig_agrees(const user_state *predicted, const packed_receiver *receiver);
bool verdict_hands_agree(const draft *predicted, const packed_receiver *receiver,
                         const proto_avatar *told);

// Of everything that bears on the user's next steps. It is the same on every target.
uint32_t verdict_hash(const user_state *user);
