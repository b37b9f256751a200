#include "server/storage/served_parts.h"

#include <libdeflate.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "server/auth/secret.h"
#include "server/runtime/memory.h"

// Higher levels take much longer, and find little more in these.
enum { LEVEL = 3 };

typedef struct {
    served_parts *parts;
    struct libdeflate_compressor *compressor;
    byte_buffer gzipped;
} part_sink;

static void keep_part(uint8_t *bytes, size_t size, void *context) {
    part_sink *sink = context;
    served_part *part = memory_add(&sink->parts->others);
    secret_digest sum;
    memory_require(EVP_Digest(bytes + PART_NAME_BYTES, size - PART_NAME_BYTES, sum.bytes, NULL,
                              EVP_sha256(), NULL));
    secret_to_hex(sum, part->name, PART_NAME_BYTES);
    memcpy(bytes, part->name, PART_NAME_BYTES);
    size_t most = libdeflate_gzip_compress_bound(sink->compressor, size);
    memory_require(buffer_reserve(&sink->gzipped, most));
    part->size = size;
    part->gzipped.size =
        libdeflate_gzip_compress(sink->compressor, bytes, size, sink->gzipped.bytes, most);
    part->gzipped.bytes =
        memcpy(memory_zeroed(part->gzipped.size, 1), sink->gzipped.bytes, part->gzipped.size);
    sink->parts->size += part->gzipped.size;
}

// A part begins with its name, so either may be just a name.
static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

served_parts served_parts_create(const scene *scene) {
    served_parts parts = {.others = LIST_OF(served_part)};
    part_sink sink = {.parts = &parts, .compressor = libdeflate_alloc_compressor(LEVEL)};
    memory_require(sink.compressor);
    cut_scene(scene, keep_part, &sink, &parts.first);
    memory_require(!parts.first.failed);
    parts.size += parts.first.size;
    libdeflate_free_compressor(sink.compressor);
    buffer_free(&sink.gzipped);
    if (parts.others.count > 0)
        qsort(parts.others.items, parts.others.count, sizeof(served_part), compare_names);
    return parts;
}

void served_parts_free(served_parts *parts) {
    for (size_t i = 0; i < parts->others.count; i++)
        free((void *)((served_part *)parts->others.items)[i].gzipped.bytes);
    list_free(&parts->others);
    buffer_free(&parts->first);
}

const served_part *served_parts_find(const served_parts *parts, const char *name) {
    return parts->others.count == 0 ? NULL
                                    : bsearch(name, parts->others.items, parts->others.count,
                                              sizeof(served_part), compare_names);
}

void served_part_unpack(const served_part *part, byte_buffer *out) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    void *bytes = buffer_extend(out, part->size);
    memory_require(decompressor && bytes);
    libdeflate_gzip_decompress(decompressor, part->gzipped.bytes, part->gzipped.size, bytes,
                               part->size, NULL);
    libdeflate_free_decompressor(decompressor);
}
