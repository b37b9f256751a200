#include "server/cli/atomic_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

// Closes the file. Sets errno if it fails.
static bool fill(int file, const char *bytes, size_t size) {
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += written)
        written = write(file, bytes + done, size - done);
    bool whole = written >= 0 && fsync(file) == 0;
    return close(file) == 0 && whole;
}

bool atomic_file_write(const char *path, const char *bytes, size_t size, failure *error) {
    char *target = resolved(path);
    char *temporary = beside(target, ".holdfast-XXXXXX");
    int file = mkstemp(temporary);
    // Some file systems have no permissions to set, which is no reason to fail.
    if (file >= 0)
        fchmod(file, mode_for(target));
    bool replaced = file >= 0 && fill(file, bytes, size) && rename(temporary, target) == 0;
    if (!replaced) {
        refuse(path, strerror(errno), error);
        if (file >= 0)
            unlink(temporary);
    }
    free(temporary);
    free(target);
    return replaced;
}
