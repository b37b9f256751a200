#include "server/storage/gzipped_files.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "server/runtime/files.h"
#include "server/runtime/memory.h"

// The default, 6, takes a third longer and saves another 1%.
enum { LEVEL = 3 };

static size_t most_bytes(const embedded_file *file) {
    return file->size - file->size / 20;
}

// A texture that many meshes name is in the table many times.
static const embedded_file *first_with_bytes(const embedded_file *files,
                                             const embedded_file *file) {
    while (files->bytes != file->bytes || files->size != file->size)
        files++;
    return files;
}

gzipped_files gzipped_files_create(const embedded_file *files, const char *folder) {
    size_t count = 0, space = 0, kept = 0;
    for (; files[count].path; count++)
        if (first_with_bytes(files, &files[count]) == &files[count])
            space += most_bytes(&files[count]);
    gzipped_files gzipped = {.table = memory_zeroed(count + 1, sizeof *files)};
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    memory_require(compressor && files_map_new(folder, space, &gzipped.mapped));
    for (size_t i = 0; i < count; i++) {
        const embedded_file *file = &files[i], *first = first_with_bytes(files, file);
        embedded_file *copy = &gzipped.table[i];
        if (first == file) {
            copy->bytes = gzipped.mapped.bytes + gzipped.size;
            copy->size = libdeflate_gzip_compress(compressor, file->bytes, file->size,
                                                  (void *)copy->bytes, most_bytes(file));
            gzipped.size += copy->size;
        } else {
            *copy = gzipped.table[first - files];
        }
        copy->path = file->path;
    }
    for (size_t i = 0; i < count; i++)
        if (gzipped.table[i].size)
            gzipped.table[kept++] = gzipped.table[i];
    gzipped.table[kept] = (embedded_file){0};
    libdeflate_free_compressor(compressor);
    files_discard_after(gzipped.mapped, gzipped.size);
    files_page_out(gzipped.mapped);
    return gzipped;
}

void gzipped_files_free(gzipped_files *gzipped) {
    free(gzipped->table);
    files_unmap(&gzipped->mapped);
    *gzipped = (gzipped_files){0};
}
