// Which object a closing hand takes.
//
// Of those that it could take, an unlocked one wins over a locked one, and then a loose one over a
// jointed one. Nothing is taken through a wall, a door or another object.
#pragma once

#include "collision/grasp.h"

// The object that the hand has just closed on, or 0. Starts the grasp when there is one.
uint32_t pick_object(grasp *hold, const proxy *hand, const hand_form *target, surroundings all,
                     hand_side side, grid_cache *cache);

// Adds to a grasp the fingers that have closed on its object since.
void pick_more_fingers(grasp *hold, const proxy *hand, uint32_t object);

// The fingers, as bits, whose contacts with the object oppose those of the thumb or the palm.
uint32_t pick_opposed_fingers(const proxy *hand, uint32_t object);
