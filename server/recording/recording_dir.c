#include "server/recording/recording_dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/names.h"
#include "server/runtime/memory.h"

#define FOLDER "%s/recordings"

file_path recording_dir_path(const char *data, const char *room, recording_id id) {
    return file_path_format(FOLDER "/%s/%s" RECORDING_DIR_SUFFIX, data, room, id.text);
}

static int open_regular(const char *path, int flags) {
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && !S_ISREG(status.st_mode)) {
        close(file);
        errno = ENOENT;
        return -1;
    }
    errno = file < 0 && errno == ELOOP ? ENOENT : errno;
    return file;
}

int recording_dir_open(const char *data, const char *room, recording_id id, int flags) {
    enum { TRIES = 3 }; // Another server may remove the room's folder as soon as it is made.
    file_path path = recording_dir_path(data, room, id);
    int file = open_regular(path.text, flags);
    for (int i = 0; i < TRIES && file < 0 && errno == ENOENT && flags & O_CREAT; i++)
        file = file_path_make_folders(path) ? open_regular(path.text, flags) : -1;
    return file;
}

static bool measure_file(int folder, const char *name, uint64_t *size) {
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    *size = (uint64_t)status.st_size;
    errno = ENOENT;
    return S_ISREG(status.st_mode);
}

bool recording_dir_delete(const char *data, const char *room, recording_id id, uint64_t *size) {
    file_path path = recording_dir_path(data, room, id);
    if (!measure_file(AT_FDCWD, path.text, size) || unlink(path.text) != 0)
        return false;
    *strrchr(path.text, '/') = '\0';
    rmdir(path.text); // If that was the room's last.
    return true;
}

static DIR *open_room(const char *data, const char *room) {
    return opendir(file_path_format(FOLDER "/%s", data, room).text);
}

// Each stream is used by one thread only.
static const char *next_name(DIR *folder) {
    const struct dirent *entry = readdir(folder); // NOLINT(concurrency-mt-unsafe)
    return entry ? entry->d_name : NULL;
}

// None if the name is not that of a recording.
static recording_id id_of(const char *name) {
    recording_id id = recording_id_read(name);
    bool fits = *id.text && strcmp(name + RECORDING_ID_LENGTH, RECORDING_DIR_SUFFIX) == 0;
    return fits ? id : (recording_id){""};
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const recording_id *)a)->text, ((const recording_id *)b)->text);
}

bool recording_dir_list(const char *data, const char *room, list *ids) {
    DIR *folder = open_room(data, room);
    if (!folder)
        return errno == ENOENT;
    for (const char *name; (name = next_name(folder));) {
        recording_id id = id_of(name);
        if (*id.text)
            *(recording_id *)memory_add(ids) = id;
    }
    closedir(folder);
    if (ids->count)
        qsort(ids->items, ids->count, ids->size, compare_ids);
    return true;
}

bool recording_dir_visit(const char *data, recording_visitor *visit, void *context) {
    DIR *rooms = open_room(data, "");
    if (!rooms)
        return errno == ENOENT;
    bool read = true, wanted = true;
    for (const char *room; wanted && (room = next_name(rooms));) {
        list ids = LIST_OF(recording_id);
        read &= !names_valid_room(room) || recording_dir_list(data, room, &ids) || errno == ENOTDIR;
        for (size_t i = 0; wanted && i < ids.count; i++)
            wanted = visit(room, ((recording_id *)ids.items)[i], context);
        list_free(&ids);
    }
    closedir(rooms);
    return read;
}

static void measure_room(const char *data, const char *room, recording_dir_use *use) {
    DIR *folder = open_room(data, room);
    if (!folder)
        return;
    uint64_t size = 0;
    for (const char *name; (name = next_name(folder));)
        if (*id_of(name).text && measure_file(dirfd(folder), name, &size))
            *use = (recording_dir_use){use->bytes + size, use->files + 1};
    closedir(folder);
}

recording_dir_use recording_dir_measure(const char *data) {
    recording_dir_use use = {0};
    DIR *rooms = open_room(data, "");
    if (!rooms)
        return use;
    for (const char *name; (name = next_name(rooms));)
        if (names_valid_room(name))
            measure_room(data, name, &use);
    closedir(rooms);
    return use;
}
