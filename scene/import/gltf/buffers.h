// The bytes of a glTF's buffers and buffer views, each read or decoded once, when first wanted.
#pragma once

#include "scene/import/document.h"

// For all that one glTF reads from files and decompresses, since many buffers may name one source.
#define BUFFERS_MAX_BYTES ((size_t)4 << 30)

typedef struct {
    file_location file;
    byte_span binary_chunk;
    byte_span *loaded, *decoded; // By buffer, and by compressed view.
    size_t buffer_count, view_count;
    size_t bytes_held;
} buffers;

// Close `buffers` whether or not this succeeds.
bool buffers_open(buffers *buffers, json_field root, file_location file, byte_span binary_chunk);
void buffers_close(buffers *buffers);

// The bytes of the view that `user` names as its "bufferView", from its "byteOffset" on. They last
// until buffers_close. `stride`, if not NULL, gets the view's, or 0 for none.
bool buffers_view(buffers *buffers, json_field user, byte_span *bytes, size_t *stride);

bool buffers_is_data_uri(const char *uri);
