// What a hand does to the loose objects that are in its way. A step only reports it: they are moved
// by the room's simulation.
#pragma once

#include "collision/hand/hand.h"

// From where a link of the proxy is to where it would be in `target`.
vec3 blow_shortfall(const proxy *resolved, const hand_form *target, int link);

// The blow of a hand, or of its `tool`, that was stopped at `met` with the motion `rest` to go.
blow blow_at(const hand_context *context, hand_side side, const contact *met, object_slot tool,
             vec3 rest);

// The blow of the proxy's last step toward `target`: of what it carries on any loose object, or of
// its fingers on one that may be pushed or that may be lying on them.
blow blow_of_step(const hand_context *context, hand_side side, const hand_form *target);
