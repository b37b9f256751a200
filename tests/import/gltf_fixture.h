// A small glTF that each test changes in the way that it is about.
#pragma once

#include "tests/import/fixture.h"

// The unit square in the plane z = 0, facing +Z.
typedef struct {
    float positions[4][3]; // bufferViews[0], accessors[0]
    uint16_t indexes[6];   // bufferViews[1], accessors[1]
} square_buffer;

extern const square_buffer square;

// Gives a.gltf and a.bin, with one node that draws the square.
void given_square(void);

// Sets the value at `path` ("nodes/0/scale") in a.gltf to this JSON. An index just past the end of
// a list adds to it, and missing objects on the way are made.
void change(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Adds the buffer `name`, and a view of all of it. Returns the view's index: 2 for the first.
int add_view(const char *name, const void *bytes, size_t size);

// Imports a.gltf, and checks that it has two triangles that face +Z and fill these bounds.
void assert_square(const double min[3], const double max[3]);

#define QUARTER_TURN "[0, 0.70710678, 0, 0.70710678]" // About Y.

// Gives the square with these nodes, of which the first is the scene's only root.
void given_nodes(const char *nodes);

// Imports one node, "thing", that draws the square and has these extras.
const scene_description *marked_with(const char *extras);
