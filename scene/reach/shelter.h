// Tells indoors from outdoors, by what a body's eyes would meet.
#pragma once

#include "collision/baked.h"

// The level direction at this many eighths of a turn of yaw.
vec3 shelter_heading(int eighth);

// How far a body at `feet` can see at chest height along the unit `direction`, up to `most`.
float shelter_view(const baked_scene *baked, vec3 feet, vec3 direction, float most);

typedef struct {
    int walls; // How many of four directions end at something within a large room's width.
    bool roofed;
} shelter;

shelter shelter_at(const baked_scene *baked, vec3 feet);
