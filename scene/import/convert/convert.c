#include "scene/import/convert/convert.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene/import/path.h"
#include "scene/progress.h"

#define NEEDS_NODE "Node.js 18 or later"
#define OTHER_WAY "drop the file on the server's page, which converts it in the browser"

// The converter's descriptors, as clients/convert/src/cli.ts describes them.
enum { FD_SCRIPT, FD_PROGRESS, FD_CAUSE, FD_GLB, FD_LIBRARIES, FD_COUNT = FD_LIBRARIES + 3 };
enum { EXIT_BAD_FILE = 2 };

static const char *const LIBRARIES[FD_COUNT - FD_LIBRARIES] = {
    "convert/web-ifc.wasm", "convert/occt-import-js.js", "convert/occt-import-js.wasm"};

static const embedded_file *converter_script, *web_files;

bool convert_is_needed(const char *path) {
    static const char *const extensions[] = {".ifc", ".step", ".stp", ".fbx", ".stl", ".ply"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (path_has_extension(path, extensions[i]))
            return true;
    return false;
}

void convert_enable(const embedded_file *script, const embedded_file *web_client) {
    converter_script = script;
    web_files = web_client;
}

// Moves a descriptor above those that the child gets, so that none is overwritten before its turn.
static int lifted(int descriptor) {
    int high = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FD_COUNT);
    if (descriptor >= 0)
        close(descriptor);
    return high;
}

// A file in memory, which is empty for NULL. -1 on failure.
static int memory_file(const embedded_file *contents) {
    int file = lifted(memfd_create("convert", MFD_CLOEXEC));
    if (file >= 0 && contents &&
        pwrite(file, contents->bytes, contents->size, 0) != (ssize_t)contents->size) {
        close(file);
        return -1;
    }
    return file;
}

static const embedded_file *find_library(const char *path) {
    const embedded_file *file = web_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->path ? file : NULL;
}

// Fills `files`, and gives the other end of the pipe for progress. Each is -1 if it failed.
static int open_files(int files[FD_COUNT]) {
    int ends[2] = {-1, -1};
    files[FD_PROGRESS] = pipe2(ends, O_CLOEXEC) == 0 ? lifted(ends[1]) : -1;
    files[FD_SCRIPT] = memory_file(converter_script);
    files[FD_CAUSE] = memory_file(NULL);
    files[FD_GLB] = memory_file(NULL);
    for (int i = FD_LIBRARIES; i < FD_COUNT; i++)
        files[i] = memory_file(find_library(LIBRARIES[i - FD_LIBRARIES]));
    return ends[0];
}

// Returns 0, or an error number.
static int start(const char *path, const int files[FD_COUNT], pid_t *child) {
    const char *arguments[] = {"node",       "--input-type=module", "-",          path,
                               LIBRARIES[0], LIBRARIES[1],          LIBRARIES[2], NULL};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    for (int i = 0; i < FD_COUNT && !cause; i++)
        cause = files[i] < 0 ? ENOMEM : posix_spawn_file_actions_adddup2(&actions, files[i], i);
    if (!cause)
        cause = posix_spawnp(child, "node", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// Passes on its progress until it ends, and returns its status.
static int follow(pid_t child, int progress) {
    unsigned char percent;
    for (ssize_t got; (got = read(progress, &percent, 1)) > 0 || (got < 0 && errno == EINTR);)
        if (got > 0)
            progress_report("converting", percent, 100);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static bool explain(const char *path, int status, int cause_file, failure *error) {
    char cause[sizeof error->message / 2] = "";
    bool said = pread(cause_file, cause, sizeof cause - 1, 0) > 0;
    if (said && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_BAD_FILE)
        return failure_set(error, "%s: %s", path, cause);
    return failure_set(
        error,
        "%s: the converter ended with %s %d. It needs " NEEDS_NODE
        ", enough memory, and under systemd MemoryDenyWriteExecute=no; or " OTHER_WAY,
        path, WIFEXITED(status) ? "status" : "signal",
        WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static embedded_file *take_glb(const char *path, int file, failure *error) {
    const char *name = basename(path);
    int stem = (int)(strrchr(name, '.') - name);
    size_t size = (size_t)lseek(file, 0, SEEK_END), name_size = stem + sizeof ".glb";
    embedded_file *table = calloc(1, 2 * sizeof *table + size + name_size);
    char *bytes = table ? (char *)(table + 2) : NULL;
    if (!table || pread(file, bytes, size, 0) != (ssize_t)size) {
        free(table);
        failure_set(error, "%s: " OUT_OF_MEMORY, path);
        return NULL;
    }
    snprintf(bytes + size, name_size, "%.*s.glb", stem, name);
    table[0] = (embedded_file){bytes + size, (const unsigned char *)bytes, size};
    return table;
}

// Pipes and devices are refused, since they may never end.
static bool is_convertible(const char *path, failure *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return failure_set(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return failure_set(error, "%s: it is not a plain file", path);
    return converter_script ||
           failure_set(error, "%s: only holdfast itself converts such files", path);
}

embedded_file *convert_file(const char *path, failure *error) {
    if (!is_convertible(path, error))
        return NULL;
    int files[FD_COUNT], progress = open_files(files);
    pid_t child = 0;
    int cause = start(path, files, &child);
    // The pipe ends only once the child's end is its last.
    if (files[FD_PROGRESS] >= 0)
        close(files[FD_PROGRESS]);
    files[FD_PROGRESS] = progress;

    embedded_file *table = NULL;
    int status = cause ? 0 : follow(child, progress);
    if (cause == ENOENT)
        failure_set(error,
                    "%s: converting it needs " NEEDS_NODE ", and there is no \"node\" in PATH; "
                    "install it with \"sudo apt install nodejs\", or " OTHER_WAY,
                    path);
    else if (cause)
        failure_set(error, "%s: cannot run node to convert it: %s", path, strerror(cause));
    else if (status != 0)
        explain(path, status, files[FD_CAUSE], error);
    else
        table = take_glb(path, files[FD_GLB], error);
    for (int i = 0; i < FD_COUNT; i++)
        if (files[i] >= 0)
            close(files[i]);
    return table;
}
