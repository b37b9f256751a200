// A scene's authored triangles in double precision, under an index of their own.
#pragma once

#include "base/list.h"
#include "scene/description.h"
#include "tests/support/exact.h"

typedef struct {
    list faces, nodes;
} solid;

// Takes the solid parts of a description, with or without its `box` colliders, less `origin`.
solid solid_build(const scene_description *description, const double origin[3], bool with_boxes);

// The same for an object's mesh, in its own frame.
solid solid_of_mesh(const source_mesh *source);
void solid_free(solid *mesh);

// An upright segment on a straight move: its lower end goes from `from` to `to`.
typedef struct {
    point3 from, to;
    double length;
} upright_sweep;

// The least distance from any triangle to the segment on its way, or `most` if that is less.
double solid_gap(const solid *mesh, upright_sweep path, double most);

// The same for any segment, which goes from the first two corners to the last two.
double solid_swept_gap(const solid *mesh, const point3 corners[4], double most);

// The same for a segment at rest.
double solid_segment_gap(const solid *mesh, point3 a, point3 b, double most);

typedef struct {
    double share; // Of the way along the segment; 2 if nothing is met.
    double up;    // The cosine of the slope of what is met.
} solid_hit;

// The first triangle on the way from a to b. `inset` is as for exact_crossing.
solid_hit solid_cast(const solid *mesh, point3 a, point3 b, double inset);

// Takes points into the frame of a moved mesh, and out of it.
typedef struct {
    point3 origin, axes[3];
} frame3;

frame3 frame_of_pose(pose at);
point3 point_in(const frame3 *frame, point3 point);
point3 point_from(const frame3 *frame, point3 point);

// Whether a triangle of `moved`, put at `at` in the frame of `mesh`, cuts one of `mesh`.
bool solid_cuts(const solid *mesh, const solid *moved, pose at);

// The same with each in a frame of its own.
bool solid_cuts_in(const solid *mesh, const frame3 *frame, const solid *moved,
                   const frame3 *moved_frame);
