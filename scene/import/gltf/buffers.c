#include "scene/import/gltf/buffers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/percent.h"
#include "scene/import/file.h"
#include "scene/import/gltf/meshopt.h"

enum { MAX_STRIDE = 256, MAX_PADDING = 3 };

bool buffers_open(buffers *data, json_field root, file_location file, byte_span binary_chunk) {
    *data = (buffers){.file = file, .binary_chunk = binary_chunk};
    size_t buffer_count = field_count(field_get(root, "buffers"));
    size_t view_count = field_count(field_get(root, "bufferViews"));
    data->loaded = calloc(buffer_count + 1, sizeof *data->loaded);
    data->decoded = calloc(view_count + 1, sizeof *data->decoded);
    if (!data->loaded || !data->decoded)
        return field_fail(root, OUT_OF_MEMORY);
    data->buffer_count = buffer_count;
    data->view_count = view_count;
    return field_ok(root);
}

void buffers_close(buffers *buffers) {
    for (size_t i = 0; i < buffers->buffer_count; i++)
        byte_span_free(&buffers->loaded[i]);
    for (size_t i = 0; i < buffers->view_count; i++)
        byte_span_free(&buffers->decoded[i]);
    free(buffers->loaded);
    free(buffers->decoded);
}

bool buffers_is_data_uri(const char *uri) {
    return strncasecmp(uri, "data:", 5) == 0;
}

static int base64_digit(char letter) {
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    if (letter >= 'a' && letter <= 'z')
        return letter - 'a' + 26;
    if (letter >= '0' && letter <= '9')
        return letter - '0' + 52;
    if (letter == '+' || letter == '/')
        return letter == '+' ? 62 : 63;
    return -1;
}

static bool decode_data_uri(json_field at, const char *uri, byte_span *bytes) {
    const char *comma = strchr(uri, ','), *marker = strcasestr(uri, ";base64,");
    if (!marker || marker > comma)
        return field_fail(at, "a data URI must be in base64");
    unsigned char *decoded = malloc(strlen(comma) / 4 * 3 + 3);
    if (!decoded)
        return field_fail(at, OUT_OF_MEMORY);
    *bytes = (byte_span){decoded, 0, decoded};
    uint32_t bits = 0, bit_count = 0;
    for (const char *letter = comma + 1; *letter && *letter != '='; letter++) {
        int digit = base64_digit(*letter);
        if (digit < 0 && strchr(" \t\r\n", *letter))
            continue;
        if (digit < 0)
            return field_fail(at, "character %td of the data URI is not base64", letter - uri + 1);
        bits = bits << 6 | digit;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            decoded[bytes->size++] = (unsigned char)(bits >> bit_count);
        }
    }
    return true;
}

static bool hold(buffers *buffers, json_field at, size_t size) {
    buffers->bytes_held += size;
    return buffers->bytes_held <= BUFFERS_MAX_BYTES ||
           field_fail(at, "the file's buffers come to more than the limit of %zu GiB",
                      BUFFERS_MAX_BYTES >> 30);
}

static bool read_external(buffers *buffers, json_field at, const char *uri, size_t length,
                          byte_span *bytes) {
    char *name = strdup(uri), *path = NULL;
    if (!name)
        return field_fail(at, OUT_OF_MEMORY);
    percent_decode(name);
    const char *cause = file_find_inside(buffers->file, name, FILE_BUFFER, &path);
    if (!cause)
        cause = file_read((file_location){path, buffers->file.table}, bytes);
    // Whoever exported it knows its size, up to the padding. Whoever is after another file doesn't.
    if (!cause && !file_is_named_as_buffer(path) && bytes->size > length + MAX_PADDING)
        cause = "it is longer than its \"byteLength\", and its name does not end in .bin";
    if (cause)
        field_fail(at, "cannot read \"%.200s\": %s", name, cause);
    free(name);
    free(path);
    return !cause && hold(buffers, at, bytes->size);
}

static bool load_buffer(buffers *buffers, json_field buffer, byte_span *bytes) {
    json_field at = field_get(buffer, "uri");
    const char *uri = field_text(at, NULL);
    size_t length = field_whole(field_require(buffer, "byteLength"), 0, 0, FILE_MAX_BYTES);
    if (!field_ok(buffer))
        return false;
    if (!uri && buffer.index == 0 && buffers->binary_chunk.bytes)
        *bytes = buffers->binary_chunk;
    else if (!uri)
        return field_fail(buffer, "it has no \"uri\", and is not the binary chunk of a GLB");
    else if (!(buffers_is_data_uri(uri) ? decode_data_uri(at, uri, bytes)
                                        : read_external(buffers, at, uri, length, bytes)))
        return false;
    if (bytes->size < length)
        return field_fail(buffer, "it is cut short: \"byteLength\" is %zu, and it has %zu bytes",
                          length, bytes->size);
    bytes->size = length;
    return true;
}

// The stretch of a buffer that a view, or its compression extension, names.
static bool read_range(buffers *buffers, json_field range, byte_span *bytes) {
    json_field buffer = field_follow(field_require(range, "buffer"), "buffers");
    size_t offset = field_whole(field_get(range, "byteOffset"), 0, 0, FILE_MAX_BYTES);
    size_t length = field_whole(field_require(range, "byteLength"), 0, 0, FILE_MAX_BYTES);
    if (!field_ok(range))
        return false;
    byte_span *whole = &buffers->loaded[buffer.index];
    if (!whole->bytes && !load_buffer(buffers, buffer, whole)) {
        byte_span_free(whole); // The mistake may be forgiven, and the buffer asked for again.
        return false;
    }
    if (offset > whole->size || length > whole->size - offset)
        return field_fail(range, "it ends at byte %zu of buffers[%zu], which has %zu",
                          offset + length, buffer.index, whole->size);
    *bytes = (byte_span){whole->bytes + offset, length, NULL};
    return true;
}

static bool read_view(buffers *buffers, json_field view, byte_span *bytes) {
    json_field extensions = field_get(view, "extensions");
    json_field compression = field_get(extensions, "EXT_meshopt_compression");
    if (!compression.value)
        compression = field_get(extensions, "KHR_meshopt_compression");
    if (!compression.value)
        return read_range(buffers, view, bytes);
    byte_span *decoded = &buffers->decoded[view.index], packed = {0};
    if (!decoded->bytes &&
        !(read_range(buffers, compression, &packed) &&
          meshopt_unpack(compression, packed, decoded) && hold(buffers, view, decoded->size))) {
        byte_span_free(decoded);
        return false;
    }
    *bytes = (byte_span){decoded->bytes, decoded->size, NULL};
    return true;
}

bool buffers_view(buffers *buffers, json_field user, byte_span *bytes, size_t *stride) {
    json_field view = field_follow(field_require(user, "bufferView"), "bufferViews");
    size_t offset = field_whole(field_get(user, "byteOffset"), 0, 0, FILE_MAX_BYTES);
    if (stride)
        *stride = field_whole(field_get(view, "byteStride"), 0, 0, MAX_STRIDE);
    if (!field_ok(user) || !read_view(buffers, view, bytes))
        return false;
    if (offset > bytes->size)
        return field_fail(user, "it starts at byte %zu of bufferViews[%zu], which has %zu", offset,
                          view.index, bytes->size);
    bytes->bytes += offset;
    bytes->size -= offset;
    return true;
}
