// The `holdfast` command.
#include <stdlib.h>
#include <string.h>

#include "server/cli/import.h"
#include "server/cli/inspect.h"
#include "server/cli/token.h"
#include "server/runtime/log.h"
#include "server/runtime/signals.h"
#include "server/serve.h"

static void print_help(FILE *out) {
    fputs("Holdfast is a collision server for multi-user VR.\n"
          "\n"
          "Usage:\n"
          "  holdfast serve [OPTION...] [SCENE...]  Serve scenes and the web client\n"
          "  holdfast inspect [OPTION...] [SCENE]   Load and bake a scene, and report on it\n"
          "  holdfast token --room R --user U       Print a token that admits one user\n"
          "  holdfast invite --room R               Print the path of a room's short link\n"
          "  holdfast import --data D --redis URL   Copy one server's rooms into a cluster\n"
          "  holdfast --help | --version\n"
          "\n"
          "A SCENE is a .glb, .gltf or .obj file, or a .json manifest that places such files.\n"
          "With none, it is the built-in workshop.\n"
          "\n"
          "Options of inspect:\n",
          out);
    inspect_print_help(out);
    fputs("\nOptions of token; invite takes the first three:\n", out);
    token_print_help(out);
    fputs("\nOptions of serve, also read from HOLDFAST_PORT, HOLDFAST_TICK_RATE and so on:\n", out);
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
    signals_prepare();
    serve_options options;
    failure error;
    if (options_parse(count, arguments, &options, &error))
        return serve_run(&options);
    log_line("%s", error.message);
    return EXIT_USAGE;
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
        return inspect_command(argc - 2, argv + 2);
    if (strcmp(command, "import") == 0)
        return import_run(argc - 2, argv + 2);
    failure error;
    bool done;
    if (strcmp(command, "token") == 0)
        done = token_command(argc - 2, argv + 2, &error);
    else if (strcmp(command, "invite") == 0)
        done = invite_command(argc - 2, argv + 2, &error);
    else
        done = failure_set(
            &error,
            "unknown command \"%s\"; the commands are serve, inspect, token, invite and import",
            command);
    if (!done)
        log_line("%s", error.message);
    return done ? EXIT_SUCCESS : EXIT_USAGE;
}
