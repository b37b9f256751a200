// Draws what a panel is measured by: its frame with world coordinates, and a scale bar under that.
#pragma once

#include "server/cli/map/panel.h"

void rulers_draw(const panel *view);
