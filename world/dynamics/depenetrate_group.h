// Blocks of objects that were authored flush, such as a wall of bricks or a loaded pallet.
//
// One in the middle has no space to be shifted into, however its neighbours make way one by one. So
// the whole block is spread out a little, until each joint is a skin wide. It stays asleep.
#pragma once

#include "world/dynamics/state.h"

// Spreads the block that this sleeper is part of, if it is part of one.
void depenetrate_group(dynamics *dynamics, object_slot object);
