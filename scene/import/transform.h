// Affine transforms in double precision, so that a scene far from the origin loses nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double rows[3][4];
} transform;

#define TRANSFORM_IDENTITY ((transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// (x, y, z) to (x, z, -y).
#define TRANSFORM_Z_UP ((transform){{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}})

// Scales, rotates, then moves. The quaternion need not have unit length; a zero one does not turn.
transform transform_from_parts(const double position[3], const double rotation[4],
                               const double scale[3]);

// `inner`, then `outer`.
transform transform_compose(const transform *outer, const transform *inner);

void transform_point(const transform *by, const double point[3], double result[3]);

// Whether it turns a solid inside out.
bool transform_mirrors(const transform *by);

// Scales a vector or quaternion to unit length, unless it has none. Returns the length that it had.
double transform_normalize(double *numbers, size_t count);
