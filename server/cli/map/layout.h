// Chooses a map's panels: one for each level, and close-ups where a site is too large to read.
#pragma once

#include "server/cli/map/panel.h"

enum { LAYOUT_MOST_LEVELS = 24, LAYOUT_MOST_CLOSE_UPS = 4 };

typedef struct {
    panel panels[LAYOUT_MOST_LEVELS + LAYOUT_MOST_CLOSE_UPS];
    size_t count;
} layout;

// Each panel is a copy of `common`, with the fields from `shown` on filled in.
void layout_choose(panel common, layout *chosen);
