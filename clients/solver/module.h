// All that the WebAssembly module exports. docs/packed-protocol.md gives the meaning.
//
// Pages outlive servers, so this is a promise: add to it, and change nothing. It imports nothing,
// and an instance serves one connection at a time. A function that returns bool leaves its result
// in the output, or after false the cause as UTF-8.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collision/ids.h"

#pragma GCC visibility push(default)

// Room for the caller to write the next call's bytes in, or NULL.
void *solver_input(size_t size);
const void *solver_output(void);
size_t solver_output_size(void);

// Room for the baked scene's first part, or NULL. Without one, nothing is predicted.
void *solver_scene(size_t size);

// Begins a connection. The input is the welcome's `solver.objects`.
bool solver_start(user_id user, uint32_t tick_rate, double origin_x, double origin_y,
                  double origin_z);

// The input is a packed state.
bool solver_receive(void);

// The objects of the last state again, for a reader that skips its avatars.
bool solver_objects(void);

// The input is a frame, as doubles. With `sent`, the output is its packed message.
bool solver_frame(bool sent);

// The input is the `solver` of an event.
bool solver_edit(void);

void solver_forget(user_id user);

// The output is the name of the part to fetch next, or is empty. `busy` leaves out the far ones.
bool solver_next_part(bool busy);

// The input is a part that solver_next_part has named.
bool solver_part(void);

// These need a prediction.
bool solver_view(void);
bool solver_ray(double x, double y, double z, float along_x, float along_y, float along_z,
                float range);
bool solver_teleport(double x, double y, double z);
bool solver_workings(float range);

#pragma GCC visibility pop
