// Carries users from one world into the one that is restored from it, with what they hold.
//
// A grasp is the history of a hand's fingers, and cannot be made again from where they are. So the
// solver's own state goes along, which a server of the same or a later version can take.
#pragma once

#include "world/world.h"

enum { MIGRATION_MOST_BYTES = WORLD_RESTATEMENT_BYTES };

// Returns its size, which is 0 for a user who holds nothing.
size_t migration_write_grasp(const world *world, user_id user, uint8_t bytes[MIGRATION_MOST_BYTES]);

// For a user who has just rejoined, on the very scene that it was written on. Their holds then last
// as those of a lost connection do, but no grasp takes them over before the user's first input.
// Returns false, and changes nothing, if it does not fit this world or this solver.
bool migration_read_grasp(world *world, user_id user, const uint8_t *bytes, size_t size);

// Whether the user is in any zone.
bool migration_in_zones(const world *world, user_id user);

// Puts a user who has just rejoined into the zones around them, with no events.
void migration_find_zones(world *world, user_id user);
