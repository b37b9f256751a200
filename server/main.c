// The `holdfast` command.
#include <stdlib.h>
#include <string.h>

#include "scene/import/convert/convert.h"
#include "server/cli/commands.h"
#include "server/runtime/log.h"
#include "server/runtime/signals.h"
#include "server/serve.h"
#include "server/storage/uploads/baker.h"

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
          "With Node.js, a file may also be " CONVERT_EXTENSIONS ".\n"
          "The scenes workshop and pump-room are built in. With no SCENE, serve has\n"
          "both of those, and inspect takes the workshop.\n"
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

// Once it has started, it logs its own failures, and leaves `error` empty.
static int serve_command(int count, char **arguments, failure *error) {
    signals_prepare();
    serve_options options;
    return options_parse(count, arguments, &options, error) ? serve_run(&options) : EXIT_USAGE;
}

static int run(const char *command, int count, char **arguments, failure *error) {
    static const struct {
        const char *name;
        int (*run)(int count, char **arguments, failure *error);
    } commands[] = {{"serve", serve_command},   {"inspect", inspect_command},
                    {"token", token_command},   {"invite", invite_command},
                    {"import", import_command}, {BAKER_COMMAND, bake_command}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(command, commands[i].name) == 0)
            return commands[i].run(count, arguments, error);
    failure_set(error,
                "unknown command \"%s\"; the commands are serve, inspect, token, invite and import",
                command);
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
    convert_enable(embedded_converter, embedded_web);
    failure error = {""};
    int status = run(command, argc - 2, argv + 2, &error);
    if (status != EXIT_SUCCESS && *error.message)
        log_line("%s", error.message);
    return status;
}
