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
} extent;

// Appends the file to `scratch`.
static bool copy_file(const char *scene, const source_file *file, key_files keys, int scratch,
                      extent *copied, failure *error) {
    int descriptor = -1;
    const char *cause = file_open_checked(file->path, file->kind, &descriptor);
    if (cause)
        return failure_set(error, "%s: %s", file->path, cause);
    struct stat status;
    bool done = false;
    copied->offset = (size_t)lseek(scratch, 0, SEEK_CUR);
    // A key in binary can pass for a buffer, and would then be in the baked geometry too.
    if (fstat(descriptor, &status) == 0 && key_files_include(keys, &status))
        failure_set(error, "the scene %s names %s, which is one of the server's keys", scene,
                    file->path);
    else if (done = files_copy(descriptor, scratch), !done)
        failure_set(error, "cannot keep a copy of %s: %s", file->path, strerror(errno));
    copied->size = (size_t)lseek(scratch, 0, SEEK_CUR) - copied->offset;
    close(descriptor);
    return done;
}

// A texture that many meshes name is copied once.
static bool copy_files(const scene_description *description, const char *folder, key_files keys,
                       byte_span *mapped, extent *extents, failure *error) {
    int scratch = files_open_scratch(folder);
    json_t *first_by_path = json_object();
    bool done = true;
    for (size_t i = 0; done && i < description->file_count; i++) {
        const source_file *file = &description->files[i];
        const json_t *first = file->path ? json_object_get(first_by_path, file->path) : NULL;
        if (first) {
            extents[i] = extents[json_integer_value(first)];
        } else if (file->path) {
            json_object_set_new_nocheck(first_by_path, file->path, json_integer((json_int_t)i));
            done = copy_file(description->name, file, keys, scratch, &extents[i], error);
        }
    }
    done = done && (!json_object_size(first_by_path) || files_map(scratch, mapped) ||
                    failure_set(error, "%s: %s", description->name, strerror(errno)));
    json_decref(first_by_path);
    if (scratch >= 0)
        close(scratch);
    return done;
}

bool scene_snapshot_take(const scene_description *description, const char *folder, key_files keys,
                         byte_span *mapped, byte_span *contents, failure *error) {
    extent *extents = memory_zeroed(description->file_count, sizeof *extents);
    // A full disk does not keep the server from starting.
    bool taken = copy_files(description, folder, keys, mapped, extents, error) ||
                 copy_files(description, NULL, keys, mapped, extents, error);
    for (size_t i = 0; taken && i < description->file_count; i++) {
        const embedded_file *embedded = description->files[i].embedded;
        contents[i] = embedded
                          ? (byte_span){embedded->bytes, embedded->size, NULL}
                          : (byte_span){mapped->bytes + extents[i].offset, extents[i].size, NULL};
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
