// The `holdfast` command.
#include <stdlib.h>
#include <string.h>

#include "server/inspect.h"
#include "server/log.h"
#include "server/serve.h"

static void print_help(FILE *out) {
    fputs("Holdfast is a collision server for multi-user VR.\n"
          "\n"
          "Usage:\n"
          "  holdfast serve [OPTION...] [SCENE...]  Serve scenes and the web client\n"
          "  holdfast inspect [SCENE] [--json]      Load and bake a scene, and report on it\n"
          "  holdfast --help | --version\n"
          "\n"
          "A SCENE is a .glb, .gltf or .obj file, or a .json manifest that places such files.\n"
          "With none, it is the built-in workshop.\n"
          "\n"
          "Options of serve, also read from HOLDFAST_PORT, HOLDFAST_TICK_RATE and so on:\n",
          out);
    options_print_help(out);
    fputs("\nExit status: 0 done, 1 failed while running, 2 bad usage or bad input.\n", out);
}

static bool has_flag(int count, char **arguments, const char *flag) {
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], flag) == 0)
            return true;
    return false;
}

static int serve(int count, char **arguments) {
    serve_options options;
    failure error;
    if (options_parse(count, arguments, &options, &error))
        return serve_run(&options);
    log_line("%s", error.message);
    return EXIT_USAGE;
}

static int inspect(int count, char **arguments) {
    const char *path = NULL;
    bool only_scenes = false;
    for (int i = 0; i < count; i++) {
        if (only_scenes || arguments[i][0] != '-') {
            if (path) {
                log_line("inspect takes one scene, and got both %s and %s", path, arguments[i]);
                return EXIT_USAGE;
            }
            path = arguments[i];
        } else if (strcmp(arguments[i], "--") == 0) {
            only_scenes = true;
        } else if (strcmp(arguments[i], "--json") != 0) {
            log_line("unknown option %s; see holdfast --help", arguments[i]);
            return EXIT_USAGE;
        }
    }
    return inspect_run(path, has_flag(count, arguments, "--json"));
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *command = argv[1];
    if (has_flag(argc, argv, "--help") || has_flag(argc, argv, "-h") ||
        strcmp(command, "help") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (has_flag(argc, argv, "--version")) {
        puts("holdfast " HOLDFAST_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(command, "serve") == 0)
        return serve(argc - 2, argv + 2);
    if (strcmp(command, "inspect") == 0)
        return inspect(argc - 2, argv + 2);
    if (strcmp(command, "token") == 0)
        log_line("token: this version does not support secrets and tokens");
    else
        log_line("unknown command \"%s\"; the commands are serve and inspect", command);
    return EXIT_USAGE;
}
