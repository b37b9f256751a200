// What is true of a world between any two steps or commands, whatever has been done to it.
#pragma once

#include "tests/support/play.h"

// Returns what is wrong, until the next call; or NULL. It looks inside the world, since a book that
// is kept wrongly may crash only many steps later.
const char *invariants_broken(const play *game);
