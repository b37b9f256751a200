// Waking a large room and changing its scene both build a world from a save, which can take many
// ticks. A worker does that, for one room of the thread at a time, while the others go on. A room
// that changes over stands still meanwhile.
#pragma once

#include "server/room/room_table.h"

// If the entry's room is large and has first to be restored, or to follow its scene, sees to that
// and returns true. Whoever wants the room asks again when its queue is no longer `opening`.
bool restoring_delays(room_table *table, room_entry *entry, double now);

// Whether a change of this room's scene has to wait for the worker.
bool restoring_is_busy(const room_table *table, const room_entry *entry);

// As changeover_run. If the room is large, its entry is `opening` until the change has been made.
bool restoring_change_scene(room_table *table, room_entry *entry, const served_scene *served,
                            const command_source *source, double now);

// Acts on MAIL_RESTORED.
void restoring_finish(room_table *table, double now);

// Call with each round of ticks.
void restoring_tick(room_table *table, double now);
