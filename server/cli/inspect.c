#include "server/cli/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scene/import/path.h"
#include "scene/scene.h"
#include "server/cli/atomic_file.h"
#include "server/cli/map/map.h"
#include "server/cli/progress_bar.h"
#include "server/cli/report.h"
#include "server/options.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

enum { OPTION_JSON, OPTION_MAP, OPTION_MAP_TIME, OPTION_SCALE, OPTION_UP, OPTION_COUNT };

static const flag_row rows[OPTION_COUNT] = {
    {"--json", NULL, NULL, "Report as one JSON object"},
    {"--map", NULL, "FILE.svg", "Draw the floor plan, with what can be reached on foot"},
    {"--map-time", NULL, "SECONDS", "CPU time for the plan's search (3, more for large scenes)"},
    {"--scale", NULL, "FACTOR", OPTIONS_SCALE_HELP},
    {"--up", NULL, "AXIS", OPTIONS_UP_HELP},
};

static bool make_map(const scene *scene, const char *path, unsigned seconds, reach *reach,
                     failure *error) {
    char *svg = seconds ? map_draw_within(scene, seconds, reach) : map_draw(scene, reach);
    // A write beyond `ulimit -f` then fails like any other, and its temporary file is removed.
    signal(SIGXFSZ, SIG_IGN);
    bool saved = atomic_file_write(path, svg, strlen(svg), error);
    free(svg);
    return saved;
}

// `reach` is NULL if no map was made.
static bool print_report(const scene *scene, const reach *reach, bool json, failure *error) {
    char *text = json ? report_json(scene, reach) : NULL;
    if (text)
        puts(text);
    else
        report_print_text(scene, reach);
    free(text);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           failure_set(error, "cannot write the report: %s", strerror(errno));
}

// `path` is NULL for the built-in workshop, and `map` for no floor plan.
static int inspect(const char *path, import_options options, const char *map, unsigned seconds,
                   bool json, failure *error) {
    if (map && !atomic_file_is_writable(map, error))
        return EXIT_FAILURE;
    progress_bar bar;
    reach reach;
    progress_bar_start(&bar, STDERR_FILENO, clock_now);
    scene *scene = scene_load_as(path, options, error);
    bool done = scene && (!map || make_map(scene, map, seconds, &reach, error));
    progress_bar_stop(&bar);
    if (!scene)
        return EXIT_USAGE;
    done = done && print_report(scene, map ? &reach : NULL, json, error);
    scene_free(scene);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool check_arguments(char **scenes, size_t count, const char *map, failure *error) {
    if (count > 1)
        return failure_set(error, "inspect takes one scene, and got both %s and %s", scenes[0],
                           scenes[1]);
    // The suffix is required so that `inspect --map plant.glb` cannot draw over the user's model.
    return !map || path_has_extension(map, ".svg") ||
           failure_set(error, "--map names the file to write, which must end in .svg, not \"%s\"",
                       map);
}

int inspect_command(int count, char **arguments, failure *error) {
    flag_setting given[OPTION_COUNT];
    size_t scenes;
    bool json = false;
    import_options options;
    unsigned seconds = 0;
    if (!flags_read(rows, OPTION_COUNT, count, arguments, given, &scenes, error) ||
        !check_arguments(arguments, scenes, given[OPTION_MAP].text, error) ||
        !options_read_import(given[OPTION_SCALE], given[OPTION_UP], arguments, scenes, &options,
                             error) ||
        !flags_number(given[OPTION_MAP_TIME], 1, 3600, &seconds, error) ||
        !flags_switch(given[OPTION_JSON], &json, error))
        return EXIT_USAGE;
    return inspect(scenes ? arguments[0] : NULL, options, given[OPTION_MAP].text, seconds, json,
                   error);
}

void inspect_print_help(FILE *out) {
    flags_print_help(rows, OPTION_COUNT, out);
}
