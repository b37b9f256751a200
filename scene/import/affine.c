#include "scene/import/affine.h"

#include <math.h>
#include <string.h>

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

double vector_normalize(double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i] * numbers[i];
    double length = sqrt(sum);
    for (size_t i = 0; i < count && length > 0; i++)
        numbers[i] /= length;
    return length;
}

affine affine_from_parts(const double position[3], const double rotation[4],
                         const double scale[3]) {
    double unit[4];
    memcpy(unit, rotation, sizeof unit);
    vector_normalize(unit, 4);
    double x = unit[0], y = unit[1], z = unit[2], w = unit[3];
    affine result = {{
        {1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]},
        {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]},
        {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]},
    }};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.rows[row][column] *= scale[column];
    return result;
}

affine affine_of_placement(const placement *placement) {
    affine placed = affine_from_parts(placement->position, placement->rotation, placement->scale);
    return placement->z_up ? affine_compose(&placed, &AFFINE_Z_UP) : placed;
}

affine affine_compose(const affine *outer, const affine *inner) {
    affine result = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                result.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
        result.rows[row][3] += outer->rows[row][3];
    }
    return result;
}

affine affine_invert(const affine *by) {
    affine result = {0};
    double determinant = 0;
    for (int row = 0; row < 3; row++) {
        const double *a = by->rows[(row + 1) % 3], *b = by->rows[(row + 2) % 3];
        for (int i = 0; i < 3; i++)
            result.rows[i][row] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
        determinant += by->rows[row][0] * result.rows[0][row];
    }
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++) {
            result.rows[row][i] /= determinant;
            result.rows[row][3] -= result.rows[row][i] * by->rows[i][3];
        }
    }
    return result;
}

void affine_point(const affine *by, const double point[3], double result[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double *row = by->rows[axis];
        result[axis] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
    }
}

void affine_direction(const affine *by, const double direction[3], double result[3]) {
    for (int axis = 0; axis < 3; axis++)
        result[axis] = dot(by->rows[axis], direction);
}

bool affine_mirrors(const affine *by) {
    const double *a = by->rows[0], *b = by->rows[1], *c = by->rows[2];
    double determinant = a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
                         a[2] * (b[0] * c[1] - b[1] * c[0]);
    return determinant < 0;
}

// The rows of `axes` become the columns of `whole`, made square and of unit length. Y goes first,
// so that what stands upright stays so under shear.
static bool find_axes(const affine *whole, affine *axes) {
    static const int order[3] = {1, 2, 0};
    *axes = (affine){0};
    for (int i = 0; i < 3; i++) {
        double *axis = axes->rows[order[i]];
        for (int k = 0; k < 3; k++)
            axis[k] = whole->rows[k][order[i]];
        double length = sqrt(dot(axis, axis));
        for (int j = 0; j < i; j++) {
            const double *earlier = axes->rows[order[j]];
            double along = dot(axis, earlier);
            for (int k = 0; k < 3; k++)
                axis[k] -= along * earlier[k];
        }
        if (!(vector_normalize(axis, 3) > 1e-9 * length))
            return false;
    }
    return true;
}

// Of the four ways to the quaternion, takes the one that divides by the most.
static void to_quaternion(const affine *axes, double rotation[4]) {
    const double *x = axes->rows[0], *y = axes->rows[1], *z = axes->rows[2];
    const double products[4][4] = {
        {1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
        {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
        {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
        {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
    };
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (products[i][i] > products[best][best])
            best = i;
    memcpy(rotation, products[best], sizeof products[best]);
    vector_normalize(rotation, 4);
}

void affine_split(const affine *whole, double position[3], double rotation[4], affine *rest) {
    affine axes;
    if (!find_axes(whole, &axes))
        axes = AFFINE_IDENTITY;
    if (affine_mirrors(&axes)) {
        int flipped = 0;
        for (int axis = 1; axis < 3; axis++)
            if (axes.rows[axis][axis] < axes.rows[flipped][flipped] - 1e-6)
                flipped = axis;
        for (int k = 0; k < 3; k++)
            axes.rows[flipped][k] *= -1;
    }
    to_quaternion(&axes, rotation);
    *rest = affine_compose(&axes, whole);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = whole->rows[axis][3];
        rest->rows[axis][3] = 0;
    }
}

bool affine_flattens(const affine *by) {
    affine axes;
    return !find_axes(by, &axes);
}
