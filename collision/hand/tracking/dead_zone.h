// Keeps tracking noise out of a hand that something lies on, which would shake that off or sink
// into it.
//
// The palm and each finger follow the tracked hand through a dead zone: they stay exactly as they
// are until it has moved by more than noise does, and then follow that far behind.
#pragma once

#include "collision/hand/tracking/hand_form.h"

// The dead zone of the palm's middle.
#define DEAD_ZONE_PALM 0.007F

// What a hand that is at `now` should aim for, in place of `tracked`. `noise` is its running
// estimate of that, which starts at 0.
hand_form dead_zone_target(const hand_form *now, const hand_form *tracked, float *noise);
