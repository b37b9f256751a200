// Affine transforms in double precision, so that a scene far from the origin loses nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "scene/description.h"

typedef struct {
    double rows[3][4];
} affine;

#define AFFINE_IDENTITY ((affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// (x, y, z) to (x, z, -y).
#define AFFINE_Z_UP ((affine){{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}})

#define AFFINE_FROM_Y_UP ((affine){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}}) // Its inverse.

// Scales, rotates, then moves. The quaternion need not have unit length; a zero one does not turn.
affine affine_from_parts(const double position[3], const double rotation[4], const double scale[3]);

// All of a placement: `up`, `scale`, `rotation` and `position`.
affine affine_of_placement(const placement *placement);

// `inner`, then `outer`.
affine affine_compose(const affine *outer, const affine *inner);

// It must not flatten space.
affine affine_invert(const affine *by);

void affine_point(const affine *by, const double point[3], double result[3]);

// Splits it into a pose and the rest, which comes first: scale, shear and any mirror. A mirror goes
// to the axis that leaves the pose least turned. One that flattens space is not turned at all.
void affine_split(const affine *whole, double position[3], double rotation[4], affine *rest);

// As affine_point, but without the move.
void affine_direction(const affine *by, const double direction[3], double result[3]);

// Whether it leaves a solid with no volume, as a scale of zero does.
bool affine_flattens(const affine *by);

// Whether it turns a solid inside out.
bool affine_mirrors(const affine *by);

// Scales a vector or quaternion to unit length, unless it has none. Returns the length that it had.
double vector_normalize(double *numbers, size_t count);
