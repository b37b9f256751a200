// A random walker: every speed and frame time, a restless head, turns and teleports.
#pragma once

#include "tests/audit/checked_walker.h"
#include "tests/support/random.h"

// Makes `moves` inputs, and after each leg of them checks that the walker could leave.
void wander(checked_walker *walker, random_source *random, uint64_t moves);
