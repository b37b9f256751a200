// Takes from a world what is to be saved, and puts that into a new one.
#pragma once

#include "world/objects.h"
#include "world/saved.h"

// Returns false for an object that is as the scene has it. The strings last until the next change.
bool saving_take_object(const world_objects *objects, object_slot slot, saved_object *out);

// Applies saved objects to a set that have just been opened, and gives the outcome for each. Of two
// that fit one object, the first counts. If the scene was `edited`, each
// is checked against what is now around it.
void saving_restore_objects(world_objects *objects, const saved_object *saved, size_t count,
                            bool edited, orphan_reason *outcomes);

saved_stance saving_take_stance(const user_state *user, const collision_world *collision);

// Moves a user who has just started to where they stood, if there is space. After an edit, that may
// be a little to one side.
void saving_restore_stance(user_context user, const saved_stance *stance);
