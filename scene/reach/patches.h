// Tells floor that is not reached from the tops of furniture, roofs and the insides of blocks.
#pragma once

#include "scene/reach/nav_grid.h"

// Joins the places with ACCESS_NONE into connected patches, and gives each place its patch's role.
void patches_classify(atlas *chart);
