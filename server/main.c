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
          "Options of inspect:\n"
          "  --json                  Report as one JSON object\n"
          "  --map FILE.svg          Draw the floor plan, with what can be reached on foot\n"
          "\n"
          "Options of token; invite takes the first three:\n",
          out);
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

// The suffix is required so that `inspect --map plant.glb` cannot draw over the user's model.
static bool take_map(const char *path, inspect_options *options, failure *error) {
    const char *suffix = path ? strrchr(path, '.') : NULL;
    options->map = path;
    if (!path || !*path)
        return failure_set(error, "--map needs a value, such as plan.svg");
    return (suffix && strcasecmp(suffix, ".svg") == 0) ||
           failure_set(error, "--map names the file to write, which must end in .svg, not \"%s\"",
                       path);
}

// `arguments` ends in NULL.
static bool parse_inspect(char **arguments, inspect_options *options, failure *error) {
    static const char MAP_IS[] = "--map=";
    bool only_scenes = false;
    bool ok = true;
    while (ok && *arguments) {
        const char *next = *arguments++;
        if (only_scenes || next[0] != '-') {
            if (options->scene)
                return failure_set(error, "inspect takes one scene, and got both %s and %s",
                                   options->scene, next);
            options->scene = next;
        } else if (strcmp(next, "--") == 0) {
            only_scenes = true;
        } else if (strcmp(next, "--json") == 0) {
            options->json = true;
        } else if (strcmp(next, "--map") == 0) {
            ok = take_map(*arguments++, options, error);
        } else if (strncmp(next, MAP_IS, strlen(MAP_IS)) == 0) {
            ok = take_map(next + strlen(MAP_IS), options, error);
        } else {
            ok = failure_set(error, "unknown option %s; see holdfast --help", next);
        }
    }
    return ok;
}

static int inspect(char **arguments) {
    inspect_options options = {0};
    failure error;
    if (parse_inspect(arguments, &options, &error))
        return inspect_run(options);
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
        return inspect(argv + 2);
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
