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

// Moves every user to a world that has just been restored from `from`, on another scene or an
// edited one. Each stays where they stand if there is room, and keeps hold of what is the same
// there and in the same place. Their waiting inputs go along.
//
// Releases, and leaving zones that have gone, become events of `from`, which is then good only for
// reading those. The rest are events of `to`. Out of memory, it returns false and `from` is as it
// was.
bool migration_change_scene(world *from, world *to);

// The slot that an object of one world has in the other, or 0.
object_slot migration_find_namesake(const world *from, const world *to, object_slot slot);
