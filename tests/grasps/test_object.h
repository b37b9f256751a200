// An object on a table, baked for the product and as authored for judging it.
//
// The object's frame has its origin under its middle, on the table. The suite works in that frame.
#pragma once

#include "scene/scene.h"
#include "tests/audit/solid.h"
#include "tests/support/random.h"

#define TEST_OBJECT_PLACE ((vec3){0, 0.9F, -0.65F}) // Of that origin, from the user's feet.

typedef struct {
    char name[64];
    scene *loaded;
    solid mesh;
    double area;
} test_object;

// Scales a mesh, turns it to have Y up, and puts the middle of its base at the origin.
void test_object_stand_up(source_mesh *mesh, double scale, bool z_up);

// Bakes the table, with the mesh as its one object.
bool test_object_set_table(test_object *object, const source_mesh *mesh, pose at, failure *error);

// Fills a list of test_object with the objects/ that the data folder's MANIFEST.json names.
bool test_objects_load(list *test_objects, const char *data, failure *error);
void test_objects_free(list *test_objects);

// A point of the surface, evenly by area, and the normal there.
vec3 test_object_sample(const test_object *object, random_source *random, vec3 *normal);

// The least distance from the segment to the surface, or `most` if that is less.
float test_object_gap(const test_object *object, vec3 a, vec3 b, float most);

// How far from `a` the way to `b` first crosses the surface; the whole way if it never does.
float test_object_cast(const test_object *object, vec3 a, vec3 b);

// Whether the surface encloses the point, by the vote of three rays. A sheet encloses nothing.
bool test_object_contains(const test_object *object, vec3 point);

// The height of the lowest corner, with the object at `at`.
float test_object_lowest(const test_object *object, pose at);
