#include "scene/import/gltf/meshopt.h"

#include <meshoptimizer.h>
#include <stdint.h>
#include <stdlib.h>

#include "scene/import/gltf/vertex_codec.h"

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
// KHR_meshopt_compression also has COLOR, but a view of colours is never read here.
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };
enum { MAX_STRIDE = 256 };

// The most that a byte can decode to: 2 bits stand for 16 zeros, or in version 1 for 256.
enum { MAX_RATIO = 64, MAX_RATIO_CODEC_1 = 1024 };

typedef struct {
    size_t count, stride;
    int mode, filter;
} meshopt_layout;

// The library asserts these, so they are checked first.
static bool is_decodable(meshopt_layout layout) {
    if (layout.mode != MODE_ATTRIBUTES)
        return layout.filter == FILTER_NONE && (layout.stride == 2 || layout.stride == 4) &&
               (layout.mode == MODE_INDICES || layout.count % 3 == 0);
    if (layout.filter == FILTER_OCTAHEDRAL)
        return layout.stride == 4 || layout.stride == 8;
    return layout.filter == FILTER_QUATERNION ? layout.stride == 8 : layout.stride % 4 == 0;
}

static bool decode(meshopt_layout layout, byte_span packed, void *result) {
    if (layout.mode == MODE_TRIANGLES)
        return !meshopt_decodeIndexBuffer(result, layout.count, layout.stride, packed.bytes,
                                          packed.size);
    if (layout.mode == MODE_INDICES)
        return !meshopt_decodeIndexSequence(result, layout.count, layout.stride, packed.bytes,
                                            packed.size);
    if (packed.size > 0 && packed.bytes[0] == VERTEX_CODEC_1
            ? !vertex_codec_decode(packed, layout.count, layout.stride, result)
            : meshopt_decodeVertexBuffer(result, layout.count, layout.stride, packed.bytes,
                                         packed.size))
        return false;
    if (layout.filter == FILTER_OCTAHEDRAL)
        meshopt_decodeFilterOct(result, layout.count, layout.stride);
    else if (layout.filter == FILTER_QUATERNION)
        meshopt_decodeFilterQuat(result, layout.count, layout.stride);
    else if (layout.filter == FILTER_EXPONENTIAL)
        meshopt_decodeFilterExp(result, layout.count, layout.stride);
    return true;
}

bool meshopt_unpack(json_field compression, byte_span packed, byte_span *decoded) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    meshopt_layout layout;
    layout.count = field_whole(field_require(compression, "count"), 1, 1, UINT32_MAX);
    layout.stride = field_whole(field_require(compression, "byteStride"), 1, 1, MAX_STRIDE);
    layout.mode = field_choice(field_require(compression, "mode"), modes, MODE_ATTRIBUTES);
    layout.filter = field_choice(field_get(compression, "filter"), filters, FILTER_NONE);
    if (!field_ok(compression))
        return false;
    if (!is_decodable(layout))
        return field_fail(compression, "mode %s with filter %s cannot have %zu items of %zu bytes",
                          modes[layout.mode], filters[layout.filter], layout.count, layout.stride);
    bool newer = packed.size > 0 && packed.bytes[0] == VERTEX_CODEC_1;
    size_t size = layout.count * layout.stride;
    if (size > FILE_MAX_BYTES || size / (newer ? MAX_RATIO_CODEC_1 : MAX_RATIO) > packed.size)
        return field_fail(compression, "%zu compressed bytes cannot hold the %zu that it claims",
                          packed.size, size);
    void *bytes = malloc(size);
    if (!bytes)
        return field_fail(compression, OUT_OF_MEMORY);
    *decoded = (byte_span){bytes, size, bytes};
    return decode(layout, packed, bytes) ||
           field_fail(compression, "the compressed data is damaged");
}
