// Guesses from a scene's shape which units and which up axis it was modelled in.
//
// Size alone says nothing: a campus is as wide as a flat in centimetres. Each pair of an axis and a
// unit is scored by how much the scene would then look like a place for people: floors below, and
// walls, doors, stairs and furniture of the usual heights. The weights were fitted to real scenes.
#pragma once

#include "collision/geometry/baked.h"

typedef struct {
    int up_z;          // 0 if Y is up; 1 if +Z is, and -1 if -Z is.
    double scale;      // What the scene is to be multiplied by.
    char units[16];    // That it is in, such as "inches".
    float wall_height; // Of a typical wall, as the scene is now.
} unit_guess;

typedef struct {
    region inner;      // What is outside it is sky.
    double unit;       // The metres that one unit of its file is taken to be now; 0 if unknown.
    double most_scale; // No larger one is guessed.
    bool was_stood_up; // A quarter turn has been applied, perhaps by mistake.
} guess_context;

// Gives Y up and a scale of 1 unless the evidence against them is clear. Returns false when out of
// memory.
bool guess_units(const baked_scene *baked, const guess_context *context, unit_guess *guess);

static inline bool guess_is_advice(unit_guess guess) {
    return guess.up_z || guess.scale != 1;
}
