#include "scene/import/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene/import/path.h"

#define MISSING "no such file"
#define OUTSIDE "it is outside the mesh's own folder"

void blob_free(blob *contents) {
    free(contents->owned);
    *contents = (blob){0};
}

const embedded_file *file_embedded(file_location file) {
    for (const embedded_file *entry = file.table; entry && entry->path; entry++)
        if (strcmp(entry->path, file.path) == 0)
            return entry;
    return NULL;
}

static const char *system_cause(void) {
    return errno == ENOENT ? MISSING : strerror(errno);
}

static const char *check_regular(const char *path, size_t *size) {
    struct stat status;
    if (stat(path, &status) != 0)
        return system_cause();
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder, not a file" : "it is not a regular file";
    *size = status.st_size;
    return *size > FILE_MAX_BYTES ? "it is larger than the limit of 2 GiB" : NULL;
}

static const char *read_all(int descriptor, size_t size, blob *contents) {
    unsigned char *bytes = malloc(size + 1);
    if (!bytes)
        return OUT_OF_MEMORY;
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, bytes + done, size - done);
        if (count > 0) {
            done += count;
        } else if (count == 0 || errno != EINTR) {
            const char *cause = count == 0 ? "it shrank while it was read" : system_cause();
            free(bytes);
            return cause;
        }
    }
    *contents = (blob){bytes, size, bytes};
    return NULL;
}

const char *file_read(file_location file, blob *contents) {
    *contents = (blob){0};
    if (file.table) {
        const embedded_file *entry = file_embedded(file);
        if (!entry)
            return MISSING;
        *contents = (blob){entry->bytes, entry->size, NULL};
        return NULL;
    }
    size_t size = 0;
    const char *cause = check_regular(file.path, &size);
    if (cause)
        return cause;
    int descriptor = open(file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return system_cause();
    cause = read_all(descriptor, size, contents);
    close(descriptor);
    return cause;
}

// Whether `path` really lies under the folder of `from`.
static const char *check_links(const char *from, const char *path) {
    char *folder = strndup(from, path_name(from) - from);
    char *real_folder = folder ? realpath(*folder ? folder : ".", NULL) : NULL;
    char *real_path = real_folder ? realpath(path, NULL) : NULL;
    const char *cause = NULL;
    if (real_path) {
        size_t length = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
        if (strncmp(real_path, real_folder, length) != 0 || real_path[length] != '/')
            cause = "it is a link to outside the mesh's own folder";
    } else {
        cause = system_cause();
    }
    free(folder);
    free(real_folder);
    free(real_path);
    return cause;
}

static const char *check_present(file_location from, const char *path) {
    if (from.table)
        return file_embedded((file_location){path, from.table}) ? NULL : MISSING;
    size_t size;
    const char *cause = check_links(from.path, path);
    return cause ? cause : check_regular(path, &size);
}

const char *file_find_inside(file_location from, const char *name, char **path) {
    *path = NULL;
    char *relative = strdup(name);
    if (!relative)
        return OUT_OF_MEMORY;
    const char *cause = OUTSIDE;
    if (path_confine(relative)) {
        *path = path_beside(from.path, relative);
        cause = *path ? check_present(from, *path) : OUT_OF_MEMORY;
    }
    free(relative);
    if (cause) {
        free(*path);
        *path = NULL;
    }
    return cause;
}
