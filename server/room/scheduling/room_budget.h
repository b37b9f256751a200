// A room's budgets for its users' inputs and for its loose objects, and what the log and the
// metrics say of a room that is over one.
#pragma once

#include "server/room/room_internal.h"

// Shares out the time of one call of room_tick for each of so many rooms.
void room_budget_begin_round(room_context *context, size_t rooms);

// A room's steps of one round come between these two. Both take the time that they cover.
void room_budget_begin(room *room, double elapsed);
void room_budget_end(room *room, double elapsed);

// As world_step.
void room_budget_step(room *room, double elapsed);

// The room is about to be freed.
void room_budget_close(room *room);
