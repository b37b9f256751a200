#include "scene/import/transform.h"

#include <math.h>
#include <string.h>

double transform_normalize(double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i] * numbers[i];
    double length = sqrt(sum);
    for (size_t i = 0; i < count && length > 0; i++)
        numbers[i] /= length;
    return length;
}

transform transform_from_parts(const double position[3], const double rotation[4],
                               const double scale[3]) {
    double unit[4];
    memcpy(unit, rotation, sizeof unit);
    transform_normalize(unit, 4);
    double x = unit[0], y = unit[1], z = unit[2], w = unit[3];
    transform result = {{
        {1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]},
        {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]},
        {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]},
    }};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.rows[row][column] *= scale[column];
    return result;
}

transform transform_compose(const transform *outer, const transform *inner) {
    transform result = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                result.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
        result.rows[row][3] += outer->rows[row][3];
    }
    return result;
}

void transform_point(const transform *by, const double point[3], double result[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double *row = by->rows[axis];
        result[axis] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
    }
}

bool transform_mirrors(const transform *by) {
    const double *a = by->rows[0], *b = by->rows[1], *c = by->rows[2];
    double determinant = a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
                         a[2] * (b[0] * c[1] - b[1] * c[0]);
    return determinant < 0;
}
