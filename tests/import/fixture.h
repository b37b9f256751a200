// Lets a test lay out a few files in memory, import one, and look at the result.
//
// In the text given to these functions, ' stands for ", which keeps JSON readable in C.
#pragma once

#include "scene/import/import.h"
#include "tests/support/suite.h"

// A right triangle of area 0.5 in the plane z = 0, facing +Z.
#define TRIANGLE_OBJ "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

// Adds a file, or replaces the one of that name.
void given_bytes(const char *path, const void *bytes, size_t size);
void given(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The bytes of a file that was given.
const embedded_file *given_file(const char *path);

// Makes the next imports read from the disk instead.
void given_the_disk(void);

// Imports `path`, which must work and keep every promise of description.h. The result lasts until
// the next import.
const scene_description *imported(const char *path);

// Imports `path`, which must fail with a message that contains `expected`.
void assert_refused(const char *path, const char *expected);

void assert_warned(const scene_description *scene, const char *expected);
void assert_quiet(const scene_description *scene);

// Imports `path` and goes on as baking does, to join its objects into trees and check them. That
// must work if `refusal` is NULL, and otherwise fail with a message that contains it.
const scene_description *assembled(const char *path, const char *refusal);

const source_object *object_named(const scene_description *scene, const char *name);

// The URLs of the scene's files, in order, with a space between them.
void assert_urls(const scene_description *scene, const char *expected);

void assert_point(const double point[3], double x, double y, double z);
void assert_bounds(const source_mesh *mesh, const double min[3], const double max[3]);
#define POINT(x, y, z) ((const double[3]){x, y, z})

double mesh_area(const source_mesh *mesh);

// The area seen from the tip of an axis, with triangles that face away counting against it.
double mesh_facing(const source_mesh *mesh, int axis);
