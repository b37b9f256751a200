// Finds a way for an object among everything solid, without moving the object itself.
//
// The search has a pose, `at`, that starts as the object's and changes only by sweeps of its mesh
// and its riders. Rays and balls only suggest where to go. So whatever the search comes to, the
// object could have been carried there, and a poor guess can only fail to get it anywhere.
#pragma once

#include "collision/object/slide.h"

typedef struct {
    collision_world collision;
    mover mover; // The object, in its own frame.
    pose at;
    int effort; // What is left to spend, in sweeps. With none, nothing moves.
    int weight; // Its pathfind_weight.
    uint32_t random;
    vec3 long_axis, thin_axis; // In the object's frame.
    float girth;               // About its radius around the long axis.
    grid_cache statics;
} pathfinder;

// From 1 to 4: the effort that a sweep of this object and its riders takes. A scan's takes far more
// than a box's.
int pathfind_weight(const collision_world *collision, object_slot object);

// Searches with different seeds try different ways.
void pathfind_start(pathfinder *search, const collision_world *collision, object_slot slot,
                    uint32_t seed, int effort);

// From now on these capsules, in the object's frame, move with it. None leaves the object alone.
void pathfind_attach(pathfinder *search, const capsule *links, int count);

// Takes the object's centre to the last of `points`, by way of any of the others, and round what is
// in its way. Returns whether it has come as near as its size lets it.
bool pathfind_follow(pathfinder *search, const vec3 *points, int count);

// Turns the object about its centre, which gives way to walls, as far as it will go.
void pathfind_turn(pathfinder *search, quat rotation);

// Slides the object, without turning it.
void pathfind_slide(pathfinder *search, vec3 motion);

// Takes the object aside, to where the way to `goal` looks more open, and turns it for that way.
void pathfind_sidestep(pathfinder *search, vec3 goal);

// Whether the object and what is attached would touch nothing at `at`.
bool pathfind_fits(pathfinder *search, pose at);

// The one move with no sweep: puts the object's centre at a point, turned any way that has space
// there. Returns whether one has.
bool pathfind_respawn(pathfinder *search, vec3 point);
