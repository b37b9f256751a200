#include "server/cli/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/runtime/files.h"
#include "server/runtime/memory.h"

// Each of these returns a string for the caller to free.
static char *resolved(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : memory_format("%s", path);
}

static char *beside(const char *target, const char *name) {
    return memory_format("%.*s%s", (int)(basename(target) - target), target, name);
}

static bool refuse(const char *path, const char *cause, failure *error) {
    return failure_set(error, "cannot write %s: %s", path, cause);
}

bool atomic_file_is_writable(const char *path, failure *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return refuse(path, S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a plain file",
                      error);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return refuse(path, strerror(errno), error);
    char *target = resolved(path);
    char *folder = beside(target, ".");
    bool possible =
        access(folder, W_OK | X_OK) == 0 ||
        refuse(path, errno == ENOENT ? "its folder does not exist" : strerror(errno), error);
    free(folder);
    free(target);
    return possible;
}

static mode_t mode_for(const char *target) {
    struct stat old;
    if (stat(target, &old) == 0)
        return old.st_mode & ACCESSPERMS;
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

bool atomic_file_write(const char *path, const char *bytes, size_t size, failure *error) {
    char *target = resolved(path);
    byte_span contents = {(const unsigned char *)bytes, size, NULL};
    bool replaced = files_replace(target, mode_for(target), &contents, 1) ||
                    refuse(path, strerror(errno), error);
    free(target);
    return replaced;
}
