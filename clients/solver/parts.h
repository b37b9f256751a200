// The parts of the baked scene that the module holds, and which to fetch and let go of next.
//
// A query that reaches a missing part is answered as if that were empty. It is then a *miss*: its
// result, and whatever was cached for it, is not the server's.
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "collision/geometry/collision_world.h"

// Takes over the first part, which is whole, and makes it a scene that layers_open can open.
// Returns false when out of memory.
bool parts_open(baked_scene *first);
void parts_close(void);

// Whether there has been a miss since the last call.
bool parts_take_miss(void);

// While this is set, a miss does not make its part more urgent.
extern bool parts_peeking;

// Appends the name of the part to fetch next for someone at `feet`, unless none is worth it, or
// it is far and the caller is `busy` with others. Far parts are let go to make room for it. A part
// is asked for once, so the caller keeps trying until parts_add has taken it.
void parts_choose(const collision_world *collision, vec3 feet, bool busy, byte_buffer *name);

// Returns false if this is no part that was asked for, or memory runs out.
bool parts_add(const uint8_t *bytes, size_t size);

// Appends pointers to at least those obstacles that are held and overlap `space`.
void parts_list_obstacles(region space, list *found);
