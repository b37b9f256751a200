#include "server/storage/uploads/baker.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene/transfer.h"
#include "server/runtime/clock.h"
#include "server/runtime/files.h"
#include "server/runtime/memory.h"
#include "server/runtime/process_usage.h"
#include "server/storage/scene_picture.h"

// The child's standard output is a scratch file. It gets STARTED, and in the end an error or none;
// then the report, the map, the picture and the scene.
#define STARTED "!"

enum { WATCH_MICROSECONDS = 10000, NICENESS = 5 };

// ---- The child

bool baker_enter(byte_span *glb, failure *error) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "holdfast-bake");
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    // A machine that runs out of memory before the limit is reached then ends this process first.
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    closefrom(STDERR_FILENO + 1);
    const struct rlimit none = {0};
    return (files_write(STDOUT_FILENO, STARTED, strlen(STARTED)) &&
            setrlimit(RLIMIT_CORE, &none) == 0 && files_map(STDIN_FILENO, glb)) ||
           failure_set(error, "baking cannot begin: %s", strerror(errno));
}

static void write_part(const void *bytes, size_t size) {
    fwrite(&size, sizeof size, 1, stdout);
    fwrite(bytes, 1, size, stdout);
}

_Noreturn void baker_leave(const scene *scene, const char *report, const char *map,
                           const failure *error) {
    write_part(error->message, scene ? 0 : strlen(error->message));
    if (scene) {
        write_part(report, strlen(report));
        write_part(map, strlen(map));
        byte_buffer picture = scene_picture_draw(scene);
        write_part(picture.bytes, picture.size);
        transfer_write(stdout, scene);
    }
    _exit(fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE);
}

// ---- The server

// Returns 0, or an errno. The child is told none of the server's settings, which have its secrets.
static int spawn(const bake_request *request, int output, pid_t *child) {
    list environment = LIST_OF(char *);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "HOLDFAST_", strlen("HOLDFAST_")) != 0)
            *(char **)memory_add(&environment) = *variable;
    memory_add(&environment);
    char *arguments[] = {"holdfast", BAKER_COMMAND, request->map ? "map" : "no-map",
                         memory_format("%s.glb", request->name), NULL};
    posix_spawn_file_actions_t actions;
    memory_require(posix_spawn_file_actions_init(&actions) == 0 &&
                   posix_spawn_file_actions_adddup2(&actions, request->glb, STDIN_FILENO) == 0 &&
                   posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0);
    // This is still the same build after the program has been upgraded on disk.
    int cause = posix_spawn(child, "/proc/self/exe", &actions, NULL, arguments, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    free(arguments[3]);
    list_free(&environment);
    return cause;
}

// Resident memory is what can harm the server. A limit on address space would also count what
// allocators only reserve.
static double megabytes_of(pid_t child, int output) {
    struct stat status;
    if (fstat(output, &status) != 0 || !status.st_size) // It may still share the server's.
        return 0;
    return usage_resident_bytes(child) / 1e6;
}

static bool may_go_on(const bake_request *request, double megabytes, double seconds,
                      bake_result *result) {
    if (megabytes > request->megabytes)
        return failure_set(
            &result->error,
            "%s.glb: baking it takes more than the server's limit of %u MB of memory "
            "(--bake-memory); simplify the model",
            request->name, request->megabytes);
    if (seconds > request->seconds)
        return failure_set(&result->error,
                           "%s.glb: baking it takes more than the server's limit of %u s "
                           "(--bake-time); simplify the model",
                           request->name, request->seconds);
    if (!request->is_cancelled(request->context))
        return true;
    result->code = ERROR_SHUTDOWN;
    return failure_set(&result->error, "baking was cancelled");
}

static bool await_child(const bake_request *request, pid_t child, int output, bake_result *result) {
    int status = 0;
    for (double began = clock_now(); waitpid(child, &status, WNOHANG) == 0;) {
        if (!may_go_on(request, megabytes_of(child, output), clock_now() - began, result)) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return false;
        }
        usleep(WATCH_MICROSECONDS);
    }
    if (!WIFSIGNALED(status))
        return true;
    return WTERMSIG(status) == SIGKILL
               ? failure_set(&result->error,
                             "%s.glb: the system ended its baking, probably for lack of memory",
                             request->name)
               : failure_set(&result->error, "%s.glb: baking it crashed, with signal %d",
                             request->name, WTERMSIG(status));
}

static bool read_part(FILE *in, byte_buffer *part) {
    size_t size = 0;
    if (fread(&size, sizeof size, 1, in) != 1)
        return false;
    return !size || (buffer_extend(part, size) && fread(part->bytes, size, 1, in) == 1);
}

static void read_answer(const bake_request *request, FILE *in, bake_result *result) {
    byte_buffer refusal = {0}, picture = {0};
    bool read = fseek(in, (long)strlen(STARTED), SEEK_SET) == 0 && read_part(in, &refusal);
    scene *scene = read && !refusal.size && read_part(in, &result->report) &&
                           read_part(in, &result->map) && read_part(in, &picture)
                       ? transfer_read(in)
                       : NULL;
    if (read && refusal.size) {
        failure_set(&result->error, "%.*s", (int)refusal.size, (const char *)refusal.bytes);
    } else if (!scene) {
        result->code = ERROR_NO_MEMORY;
        failure_set(&result->error, "the server has no memory for the baked scene");
    } else {
        result->served = served_scene_create_uploaded(scene, request->glb, picture,
                                                      request->options, &result->error);
        picture = (byte_buffer){0};
    }
    buffer_free(&picture);
    buffer_free(&refusal);
}

bake_result baker_run(const bake_request *request) {
    bake_result result = {.code = ERROR_BAD_SCENE};
    int output = files_open_scratch(NULL); // It is bound for memory anyway, and a disk may be full.
    FILE *in = output < 0 ? NULL : fdopen(output, "r");
    pid_t child = 0;
    int cause = in ? spawn(request, output, &child) : errno;
    if (cause) {
        result.code = ERROR_OVERLOADED;
        failure_set(&result.error, "the server cannot start to bake: %s", strerror(cause));
    } else if (await_child(request, child, output, &result)) {
        read_answer(request, in, &result);
    }
    if (in)
        fclose(in);
    else if (output >= 0)
        close(output);
    return result;
}

void baker_free_result(bake_result *result) {
    buffer_free(&result->report);
    buffer_free(&result->map);
}
