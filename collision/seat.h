// Brings a hand round an object that it took from a little way off: by controller, or with fingers
// that a table kept from it.
//
// The hand goes to the object, so the object does not jump. Within one step it opens, slides toward
// its seat and closes again. If something is in its way, it tries again as the object is lifted.
#pragma once

#include "collision/hand.h"

// Called in each step of a hold, after the object has moved. `target` is the tracked hand.
void seat_step(hand *holder, hand_side side, proxy_cache *cache, surroundings all,
               const hand_form *target);
