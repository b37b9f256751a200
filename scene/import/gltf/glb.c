#include "scene/import/gltf/glb.h"

#include <string.h>

#include "scene/import/path.h"

enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static bool split_chunks(const char *path, byte_span file, byte_span *json, byte_span *binary,
                         failure *error) {
    for (size_t at = HEADER_BYTES; file.size - at >= CHUNK_HEADER_BYTES;) {
        const unsigned char *type = file.bytes + at + 4;
        byte_span chunk = {file.bytes + at + CHUNK_HEADER_BYTES, glb_number(file.bytes + at, 4),
                           NULL};
        size_t left = file.size - at - CHUNK_HEADER_BYTES;
        if (chunk.size > left)
            return failure_set(error, "%s: byte %zu: a chunk claims %zu bytes, and %zu are left",
                               path, at, chunk.size, left);
        if (at == HEADER_BYTES && memcmp(type, "JSON", 4) == 0)
            *json = chunk;
        else if (!binary->bytes && memcmp(type, "BIN\0", 4) == 0)
            *binary = chunk;
        at += CHUNK_HEADER_BYTES + chunk.size;
    }
    return json->bytes ||
           failure_set(error, "%s: byte %d: a GLB's first chunk must be JSON", path, HEADER_BYTES);
}

bool glb_split(const char *path, byte_span contents, byte_span *json, byte_span *binary,
               failure *error) {
    *json = *binary = (byte_span){0};
    if (contents.size < 4 || memcmp(contents.bytes, "glTF", 4) != 0) {
        if (path_has_extension(path, ".glb") && (contents.size == 0 || contents.bytes[0] != '{'))
            return failure_set(error, "%s: byte 0: it does not start with \"glTF\", as a GLB must",
                               path);
        *json = (byte_span){contents.bytes, contents.size, NULL};
        return true;
    }
    if (contents.size < HEADER_BYTES)
        return failure_set(error, "%s: it is cut short, within the GLB header", path);
    uint32_t version = glb_number(contents.bytes + 4, 4);
    size_t length = glb_number(contents.bytes + 8, 4);
    if (version != 2)
        return failure_set(error, "%s: byte 4: this is GLB version %u; export it as glTF 2.0", path,
                           version);
    if (length > contents.size)
        return failure_set(error, "%s: it is cut short: its header says %zu bytes, and it has %zu",
                           path, length, contents.size);
    if (length < HEADER_BYTES)
        return failure_set(error, "%s: byte 8: a GLB cannot be %zu bytes long", path, length);
    contents.size = length;
    return split_chunks(path, contents, json, binary, error);
}
