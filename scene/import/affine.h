// Affine transforms in double precision, so that a scene far from the origin loses nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "scene/description.h"

typedef struct {
    double rows[3][4];
} transform;

#define TRANSFORM_IDENTITY ((transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// (x, y, z) to (x, z, -y).
#define TRANSFORM_Z_UP ((transform){{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}})

#define TRANSFORM_FROM_Y_UP                                                                        \
    ((transform){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}}) // Its inverse.

// Scales, rotates, then moves. The quaternion need not have unit length; a zero one does not turn.
transform transform_from_parts(const double position[3], const double rotation[4],
                               const double scale[3]);

// All of a placement: `up`, `scale`, `rotation` and `position`.
transform transform_of(const placement *place);

// `inner`, then `outer`.
transform transform_compose(const transform *outer, const transform *inner);

void transform_point(const transform *by, const double point[3], double result[3]);

// Splits it into a pose and the rest, which comes first: scale, shear and any mirror. A mirror goes
// to the axis that leaves the pose least turned. One that flattens space is not turned at all.
void transform_split(const transform *whole, double position[3], double rotation[4],
                     transform *rest);

// As transform_point, but without the move.
void transform_direction(const transform *by, const double direction[3], double result[3]);

// Whether it leaves a solid with no volume, as a scale of zero does.
bool transform_flattens(const transform *by);

// Whether it turns a solid inside out.
bool transform_mirrors(const transform *by);

// Scales a vector or quaternion to unit length, unless it has none. Returns the length that it had.
double transform_normalize(double *numbers, size_t count);
