// Guesses from a scene's shape which units and which up axis it was modelled in.
//
// Size alone says nothing: a campus is as wide as a flat in centimetres. The evidence is which way
// the floors face, which way things have settled, and how high walls and doorways rise from a
// floor.
#pragma once

#include "collision/geometry/baked.h"

typedef struct {
    bool z_up;
    int units;         // To the metre: 1, 100 or 1000.
    float wall_height; // Of a typical wall, in those units.
} unit_guess;

// Gives metres and Y up unless the evidence against them is clear.
unit_guess guess_units(const baked_scene *baked);
