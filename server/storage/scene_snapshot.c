#include "server/storage/scene_snapshot.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "scene/import/file.h"
#include "server/runtime/clock.h"
#include "server/runtime/files.h"
#include "server/runtime/memory.h"

typedef struct {
    size_t offset, size;
    bool is_first; // A texture that many meshes name is copied once.
} extent;

// Returns the size of them all.
static size_t lay_out(const scene_description *description, extent *extents) {
    json_t *first_by_path = json_object();
    size_t end = 0;
    for (size_t i = 0; i < description->file_count; i++) {
        const char *path = description->files[i].path;
        const json_t *first = path ? json_object_get(first_by_path, path) : NULL;
        if (first) {
            extents[i] = extents[json_integer_value(first)];
            extents[i].is_first = false;
        } else if (path) {
            struct stat status;
            json_object_set_new_nocheck(first_by_path, path, json_integer((json_int_t)i));
            extents[i] = (extent){end, stat(path, &status) == 0 ? (size_t)status.st_size : 0, true};
            end += extents[i].size;
        }
    }
    json_decref(first_by_path);
    return end;
}

// One whose size has changed since it was measured makes the snapshot stale.
static bool copy_file(const char *scene, const source_file *file, key_files keys, byte_span to,
                      failure *error) {
    int descriptor = -1;
    const char *cause = file_open_checked(file->path, file->kind, &descriptor);
    if (cause)
        return failure_set(error, "%s: %s", file->path, cause);
    ssize_t count = 1;
    for (size_t done = 0; done < to.size && count > 0; done += count)
        count = read(descriptor, (void *)(to.bytes + done), to.size - done);
    bool copied = count >= 0 || failure_set(error, "%s: %s", file->path, strerror(errno));
    // A key in binary can pass for a buffer, and would then be in the baked geometry too.
    struct stat status;
    if (fstat(descriptor, &status) == 0 && key_files_include(keys, &status))
        copied = failure_set(error, "the scene %s names %s, which is one of the server's keys",
                             scene, file->path);
    close(descriptor);
    return copied;
}

bool scene_snapshot_take(const scene_description *description, const char *folder, key_files keys,
                         byte_span *mapped, byte_span *contents, failure *error) {
    extent *extents = memory_zeroed(description->file_count, sizeof *extents);
    bool taken = files_map_new(folder, lay_out(description, extents), mapped) ||
                 failure_set(error, "%s: " OUT_OF_MEMORY, description->name);
    for (size_t i = 0; taken && i < description->file_count; i++) {
        const source_file *file = &description->files[i];
        contents[i] = file->embedded
                          ? (byte_span){file->embedded->bytes, file->embedded->size, NULL}
                          : (byte_span){mapped->bytes + extents[i].offset, extents[i].size, NULL};
        taken =
            !extents[i].is_first || copy_file(description->name, file, keys, contents[i], error);
    }
    free(extents);
    return taken;
}

bool scene_snapshot_is_stale(const scene_description *description, double since) {
    for (size_t i = 0; i < description->file_count; i++) {
        struct stat status;
        if (!description->files[i].path || stat(description->files[i].path, &status) != 0)
            continue;
        // A time in the future is only a file server's clock.
        double changed = (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec * 1e-9;
        if (changed >= since && changed <= clock_date())
            return true;
    }
    return false;
}
