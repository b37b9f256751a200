#include "scene/import/gltf/accessor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/description.h"
#include "scene/import/gltf/glb.h"

enum { INT8 = 5120, UINT8 = 5121, INT16 = 5122, UINT16 = 5123, UINT32 = 5125, FLOAT32 = 5126 };

static size_t type_size(int type) {
    if (type == INT8 || type == UINT8)
        return 1;
    return type == INT16 || type == UINT16 ? 2 : 4;
}

static bool is_unsigned(int type) {
    return type == UINT8 || type == UINT16 || type == UINT32;
}

static int read_type(json_field owner) {
    json_field at = field_require(owner, "componentType");
    int type = (int)field_whole(at, FLOAT32, 0, INT32_MAX);
    if (!is_unsigned(type) && type != INT8 && type != INT16 && type != FLOAT32)
        field_fail(at, "%d is not one of glTF's component types", type);
    return type;
}

static size_t read_count(json_field owner) {
    return field_whole(field_require(owner, "count"), 0, 0, SCENE_MAX_VERTICES);
}

size_t accessor_count(json_field reference) {
    return read_count(field_follow(reference, "accessors"));
}

// Finds `count` elements of `size` bytes. With no `stride` to report, they are tightly packed.
static const unsigned char *find_elements(buffers *buffers, json_field user, size_t count,
                                          size_t size, size_t *stride) {
    byte_span view;
    if (!buffers_view(buffers, user, &view, stride))
        return NULL;
    size_t step = stride && *stride ? *stride : size;
    if (stride)
        *stride = step;
    size_t needed = count > 0 ? (count - 1) * step + size : 0;
    if (step < size)
        field_fail(user, "its elements are %zu bytes, and its buffer view's stride only %zu", size,
                   step);
    else if (needed > view.size)
        field_fail(user, "its %zu elements need %zu bytes, and its buffer view has %zu left", count,
                   needed, view.size);
    return field_ok(user) ? view.bytes : NULL;
}

static uint32_t sparse_index(const accessor *from, size_t position) {
    return glb_number(from->sparse_indexes + position * from->sparse_index_size,
                      from->sparse_index_size);
}

static bool open_sparse(accessors *accessors, json_field sparse, accessor *result) {
    json_field indexes = field_require(sparse, "indices"), values = field_require(sparse, "values");
    size_t count = field_whole(field_require(sparse, "count"), 0, 0, result->count);
    int type = read_type(indexes);
    if (!is_unsigned(type))
        return field_fail(indexes, "they must be unsigned integers");
    accessors->sparse_total += count;
    if (accessors->sparse_total > SCENE_MAX_VERTICES)
        return field_fail(sparse, "the file has more than the limit of %d sparse elements",
                          SCENE_MAX_VERTICES);
    result->sparse_count = count;
    result->sparse_index_size = type_size(type);
    result->sparse_indexes = find_elements(accessors->data, indexes, count, type_size(type), NULL);
    result->sparse_values = find_elements(accessors->data, values, count,
                                          result->width * type_size(result->type), NULL);
    if (!result->sparse_indexes || !result->sparse_values)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = sparse_index(result, i);
        if (index >= result->count || (i > 0 && index <= sparse_index(result, i - 1)))
            return field_fail(indexes, "they must rise and stay below %zu, and entry %zu is %u",
                              result->count, i, index);
    }
    return true;
}

static bool open_entry(accessors *accessors, json_field entry, accessor *result) {
    result->count = read_count(entry);
    result->type = read_type(entry);
    result->normalized = field_flag(field_get(entry, "normalized"), false);
    if (field_get(entry, "bufferView").value)
        result->bytes = find_elements(accessors->data, entry, result->count,
                                      result->width * type_size(result->type), &result->stride);
    json_field sparse = field_get(entry, "sparse");
    return field_ok(entry) && (!sparse.value || open_sparse(accessors, sparse, result));
}

const accessor *accessor_open(accessors *accessors, json_field reference, size_t width) {
    static const char *const shapes[] = {"", "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    json_field entry = field_follow(reference, "accessors");
    const char *shape = field_text(field_require(entry, "type"), "");
    if (strcmp(shape, shapes[width]) != 0)
        field_fail(reference, "it needs a %s, and accessors[%zu] is a %.20s", shapes[width],
                   entry.index, shape);
    if (!field_ok(entry))
        return NULL;
    if (!accessors->opened)
        accessors->opened = calloc(json_array_size(entry.container), sizeof *accessors->opened);
    if (!accessors->opened) {
        field_fail(entry, OUT_OF_MEMORY);
        return NULL;
    }
    accessor *result = &accessors->opened[entry.index];
    if (result->width)
        return result;
    result->width = width;
    return open_entry(accessors, entry, result) ? result : NULL;
}

accessor accessor_of_floats(const float *numbers, size_t count, size_t width) {
    return (accessor){.count = count,
                      .width = width,
                      .type = FLOAT32,
                      .bytes = (const unsigned char *)numbers,
                      .stride = width * sizeof *numbers};
}

const accessor *accessor_open_indexes(accessors *accessors, json_field reference) {
    const accessor *result = accessor_open(accessors, reference, 1);
    if (!result || is_unsigned(result->type))
        return result;
    field_fail(reference, "they must be unsigned integers, not of component type %d", result->type);
    return NULL;
}

// NULL for an element that is all zeros.
static const unsigned char *find_element(const accessor *from, size_t index) {
    for (size_t low = 0, high = from->sparse_count; low < high;) {
        size_t middle = (low + high) / 2, found = sparse_index(from, middle);
        if (found == index)
            return from->sparse_values + middle * from->width * type_size(from->type);
        if (found < index)
            low = middle + 1;
        else
            high = middle;
    }
    return from->bytes ? from->bytes + index * from->stride : NULL;
}

static double to_number(const accessor *from, uint32_t bits) {
    if (from->type == FLOAT32) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    double number = bits, range = (double)(UINT64_C(1) << 8 * type_size(from->type));
    if (!is_unsigned(from->type)) {
        number = number < range / 2 ? number : number - range;
        range /= 2;
    }
    return from->normalized ? fmax(number / (range - 1), -1) : number;
}

void accessor_read(const accessor *from, size_t index, double *numbers) {
    const unsigned char *element = find_element(from, index);
    size_t size = type_size(from->type);
    for (size_t i = 0; i < from->width; i++)
        numbers[i] = element ? to_number(from, glb_number(element + i * size, size)) : 0;
}

uint32_t accessor_read_index(const accessor *from, size_t index) {
    const unsigned char *element = find_element(from, index);
    return element ? glb_number(element, type_size(from->type)) : 0;
}
