// How each group of the map looks, and the legend that says what it means.
#pragma once

#include <stdio.h>

enum { LEGEND_WIDTH = 880, LEGEND_HEIGHT = 100 };

// The style sheet, whose classes are the groups' names.
void legend_write_styles(FILE *out);

void legend_draw(FILE *out, double x, double y);
