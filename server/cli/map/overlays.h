// Draws a panel's spawns and objects, with labels that keep clear of one another.
#pragma once

#include "server/cli/map/panel.h"

// A spawn's symbol, centred on the origin and facing -Z.
#define MARKS_SPAWN_PATH "M0-11L6.5 6L0 2.5L-6.5 6z"

// A label that finds no room is left out; the mark still has it as its tooltip.
void marks_draw(const panel *view);
