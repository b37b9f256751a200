// An object on a table, baked for the product and as authored for judging it.
//
// The object's frame has its origin under its middle, on the table. The suite works in that frame.
#pragma once

#include "scene/scene.h"
#include "tests/audit/solid.h"
#include "tests/support/random.h"

#define SPECIMEN_PLACE ((vec3){0, 0.9F, -0.65F}) // Of that origin, from the user's feet.

typedef struct {
    char name[64];
    scene *loaded;
    solid mesh;
    double area;
} specimen;

// Scales a mesh, turns it to have Y up, and puts the middle of its base at the origin.
void specimen_stand_up(source_mesh *mesh, double scale, bool z_up);

// Bakes the table, with the mesh as its one object.
bool specimen_set_table(specimen *thing, const source_mesh *mesh, pose at, failure *error);

// Fills a list of specimen with the objects/ that the data folder's MANIFEST.json names.
bool specimens_load(list *specimens, const char *data, failure *error);
void specimens_free(list *specimens);

// A point of the surface, evenly by area, and the normal there.
vec3 specimen_sample(const specimen *thing, random_source *random, vec3 *normal);

// The least distance from the segment to the surface, or `most` if that is less.
float specimen_gap(const specimen *thing, vec3 a, vec3 b, float most);

// How far from `a` the way to `b` first crosses the surface; the whole way if it never does.
float specimen_cast(const specimen *thing, vec3 a, vec3 b);

// Whether the surface encloses the point, by the vote of three rays. A sheet encloses nothing.
bool specimen_contains(const specimen *thing, vec3 point);

// The height of the lowest corner, with the object at `at`.
float specimen_lowest(const specimen *thing, pose at);
