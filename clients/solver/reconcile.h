// Whether a prediction came true. Nothing here has a tolerance: the numbers are equal or not.
#pragma once

#include "clients/solver/predicted_state.h"
#include "proto/packed/packed.h"

bool reconcile_object_agrees(const object_state *predicted, const object_view *received);

// Against the state that `receiver` has just decoded, whose own avatar is `told`.
bool reconcile_rig_agrees(const user_state *predicted, const packed_receiver *receiver);
bool reconcile_hands_agree(const predicted_state *predicted, const packed_receiver *receiver,
                           const proto_avatar *received);

// Of everything that bears on the user's next steps. It is the same on every target.
uint32_t reconcile_hash(const user_state *user);
