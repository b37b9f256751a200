#include "scene/import/gltf/node_transform.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Translation, rotation and scale, in the order of affine_from_parts.
enum { PART_COUNT = 3 };
static const size_t part_widths[PART_COUNT] = {3, 4, 3};
static const char *const node_keys[PART_COUNT] = {"translation", "rotation", "scale"};
static const char *const instance_keys[PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};

typedef struct {
    double values[PART_COUNT][4];
} trs;

#define TRS_IDENTITY ((trs){{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}})

static affine from_trs(const trs *given) {
    return affine_from_parts(given->values[0], given->values[1], given->values[2]);
}

static trs read_trs(json_field node) {
    trs given = TRS_IDENTITY;
    for (int i = 0; i < PART_COUNT; i++)
        field_numbers(field_get(node, node_keys[i]), given.values[i], part_widths[i], DBL_MAX);
    return given;
}

affine node_transform_from_columns(const double columns[16]) {
    affine result;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            result.rows[row][column] = columns[4 * column + row];
    return result;
}

affine node_transform_local(json_field node) {
    json_field matrix = field_get(node, "matrix");
    if (matrix.value) {
        double columns[16] = {0};
        field_numbers(matrix, columns, 16, DBL_MAX);
        return node_transform_from_columns(columns);
    }
    trs given = read_trs(node);
    return from_trs(&given);
}

void node_transform_parts(json_field node, double position[3], double rotation[4], affine *scale) {
    if (field_get(node, "matrix").value) {
        affine local = node_transform_local(node);
        affine_split(&local, position, rotation, scale);
        return;
    }
    trs given = read_trs(node), plain = TRS_IDENTITY;
    memcpy(position, given.values[0], 3 * sizeof *position);
    memcpy(rotation, given.values[1], 4 * sizeof *rotation);
    *scale = affine_from_parts(plain.values[0], plain.values[1], given.values[2]);
}

static json_field instance_attributes(json_field node) {
    return field_get(field_get(field_get(node, "extensions"), "EXT_mesh_gpu_instancing"),
                     "attributes");
}

size_t node_transform_count(json_field node) {
    size_t copies = SIZE_MAX;
    for (int i = 0; i < PART_COUNT; i++) {
        json_field attribute = field_get(instance_attributes(node), instance_keys[i]);
        if (!attribute.value)
            continue;
        size_t count = accessor_count(attribute);
        if (copies != SIZE_MAX && count != copies)
            field_fail(attribute, "it has %zu instances, and another attribute %zu", count, copies);
        copies = count;
    }
    return copies == SIZE_MAX ? 1 : copies;
}

bool node_transform_is_instanced(json_field node) {
    return instance_attributes(node).value;
}

bool node_transform_apply(accessors *accessors, json_field node, const model *shape,
                          const affine *by, part_traits traits, model *result) {
    const accessor *arrays[PART_COUNT] = {0};
    json_field attributes = instance_attributes(node);
    for (int i = 0; i < PART_COUNT; i++) {
        json_field attribute = field_get(attributes, instance_keys[i]);
        if (attribute.value)
            arrays[i] = accessor_open(accessors, attribute, part_widths[i]);
    }
    size_t copies = node_transform_count(node);
    for (size_t copy = 0; copy < copies && field_ok(node); copy++) {
        trs given = TRS_IDENTITY;
        for (int i = 0; i < PART_COUNT; i++) {
            if (arrays[i])
                accessor_read(arrays[i], copy, given.values[i]);
            const double *numbers = given.values[i];
            if (!isfinite(numbers[0] + numbers[1] + numbers[2] + numbers[3]))
                return field_fail(field_get(attributes, instance_keys[i]),
                                  "instance %zu is not finite", copy);
        }
        affine instance = from_trs(&given);
        affine whole = affine_compose(by, &instance);
        if (!model_append(result, shape, &whole, traits))
            return field_fail(node, OUT_OF_MEMORY);
    }
    return field_ok(node);
}
