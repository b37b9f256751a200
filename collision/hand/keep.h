// The keep-contact rule of the ray-based dynamic method: a hand that touched last time, and whose
// target still approaches, keeps its contacts with no test.
//
// "Approaches" allows for tracking noise, which would otherwise defeat the rule and show as
// tremble: the target must stay behind the contact plane, and within a few millimetres sideways of
// where it was last tested. While the fingers can still give way, it must also go no deeper.
#pragma once

#include "collision/hand/proxy/proxy.h"

// Remembers a real test. Contacts with the object `held`, or with passengers, do not count: they
// move with the hand.
void keep_note(proxy *hand, collision_world all, const hand_form *target, object_slot held);

// Whether the hand may stay exactly as it is. The caller checks that no neighbour has moved.
bool keep_holds(proxy *hand, collision_world all, const hand_form *target);
