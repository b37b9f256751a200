#include "server/cli/commands.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene/import/path.h"
#include "scene/scene.h"
#include "server/cli/map/map.h"
#include "server/cli/progress_bar.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

enum { JSON_DIGITS = 15, MAX_LISTED = 40 };
enum { OPTION_JSON, OPTION_MAP, OPTION_COUNT };

static const flag_row rows[OPTION_COUNT] = {
    {"--json", NULL, NULL, "Report as one JSON object"},
    {"--map", NULL, "FILE.svg", "Draw the floor plan, with what can be reached on foot"},
};

static const char *const collider_names[] = {
    [COLLIDER_MESH] = "mesh", [COLLIDER_BOX] = "box", [COLLIDER_NONE] = "none"};
static const char *const joint_names[] = {[JOINT_HINGE] = "hinge", [JOINT_SLIDER] = "slider"};

static double degrees(double radians) {
    return radians * 180 / M_PI;
}

static size_t object_triangles(const scene_description *description, const source_object *object) {
    return description->object_meshes[object->mesh].triangle_count;
}

static json_t *point_json(const double point[3]) {
    return json_pack("[fff]", point[0], point[1], point[2]);
}

static json_t *rotation_json(const double q[4]) {
    return json_pack("[ffff]", q[0], q[1], q[2], q[3]);
}

static json_t *joint_json(const source_joint *joint) {
    if (joint->type == JOINT_NONE)
        return NULL;
    return json_pack("{ss so so sf sf sb}", "type", joint_names[joint->type], "anchor",
                     point_json(joint->anchor), "axis", point_json(joint->axis), "min", joint->min,
                     "max", joint->max, "locked", joint->locked);
}

static json_t *object_json(const scene_description *description, size_t index) {
    const source_object *object = &description->objects[index];
    return json_pack("{sI ss so so sI ss ss sb sb so* so*}", "id", (json_int_t)index + 1, "name",
                     object->name, "position", point_json(object->placement.position), "rotation",
                     rotation_json(object->placement.rotation), "triangles",
                     (json_int_t)object_triangles(description, object), "url",
                     object->placement.url, "collider", collider_names[object->placement.collider],
                     "push", object->push, "present", !object->absent, "mass",
                     object->mass > 0 ? json_real(object->mass) : NULL, "joint",
                     joint_json(&object->joint));
}

static json_t *socket_json(const source_socket *socket) {
    json_t *accepts = json_array();
    for (size_t i = 0; i < socket->accept_count; i++)
        json_array_append_new(accepts, json_string(socket->accepts[i]));
    return json_pack("{ss so sf so}", "name", socket->name, "position",
                     point_json(socket->position), "radius", socket->radius, "accepts", accepts);
}

static void append(json_t *report, const char *key, json_t *entry) {
    memory_require(json_array_append_new(json_object_get(report, key), entry) == 0);
}

static void fill_lists(json_t *report, const scene_description *description) {
    for (size_t i = 0; i < description->spawn_count; i++) {
        const source_spawn *spawn = &description->spawns[i];
        append(report, "spawn",
               json_pack("{so sf}", "position", point_json(spawn->position), "yaw",
                         degrees(spawn->yaw)));
    }
    for (size_t i = 0; i < description->object_count; i++)
        append(report, "objects", object_json(description, i));
    for (size_t i = 0; i < description->socket_count; i++)
        append(report, "sockets", socket_json(&description->sockets[i]));
    for (size_t i = 0; i < description->zone_count; i++) {
        const source_zone *zone = &description->zones[i];
        append(report, "zones",
               json_pack("{ss so so so}", "name", zone->name, "position",
                         point_json(zone->position), "rotation", rotation_json(zone->rotation),
                         "size", point_json(zone->size)));
    }
    for (size_t i = 0; i < description->file_count; i++)
        append(report, "files", json_string(description->files[i].url));
    for (size_t i = 0; i < description->warnings.count; i++)
        append(report, "warnings", json_string(list_string(&description->warnings, i)));
}

static double to_hundredths(double value) {
    return round(value * 100) / 100;
}

static json_t *reach_json(const reach *reach) {
    if (!reach)
        return NULL;
    const double *area = reach->area;
    return json_pack("{sf sf sf sf sb}", "area", to_hundredths(reach_total(area)), "upright",
                     to_hundredths(area[ACCESS_UPRIGHT]), "crouching",
                     to_hundredths(area[ACCESS_CROUCHING]), "one_way",
                     to_hundredths(area[ACCESS_ONE_WAY]), "complete", reach->complete);
}

static bool print_json(const scene *scene, const reach *reach) {
    const baked_scene *baked = scene->baked;
    const scene_summary *summary = &scene->summary;
    json_t *grid = json_pack("{si si sf sI}", "columns", baked->grid.columns, "rows",
                             baked->grid.rows, "cell_size", baked->grid.cell_size, "obstacles",
                             (json_int_t)baked->obstacles.count);
    json_t *report =
        json_pack("{ss sI sf so so s[] s[] s[] s[] so sI s[] s[] so*}", "name",
                  scene->description.name, "triangles", (json_int_t)summary->triangles, "area",
                  summary->area, "min", point_json(summary->min), "max", point_json(summary->max),
                  "spawn", "objects", "sockets", "zones", "grid", grid, "baked_bytes",
                  (json_int_t)baked->size, "files", "warnings", "reachable", reach_json(reach));
    fill_lists(report, &scene->description);
    bool written = json_dumpf(report, stdout, JSON_REAL_PRECISION(JSON_DIGITS)) == 0;
    json_decref(report);
    return written && putchar('\n') != EOF;
}

// To the millimetre, with no trailing zeros and no "-0".
static void print_point(const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        printf("%s%.13g", axis ? ", " : "(", round(point[axis] * 1000) / 1000 + 0.0);
    putchar(')');
}

static void print_summary(const scene *scene) {
    const scene_summary *summary = &scene->summary;
    const double *min = summary->min, *max = summary->max;
    printf("Scene      %s\n", scene->description.name);
    printf("Triangles  %zu, with an area of %.2f square metres\n", summary->triangles,
           summary->area);
    printf("Size       %.2f m wide, %.2f m high, %.2f m deep\n", max[0] - min[0], max[1] - min[1],
           max[2] - min[2]);
    printf("Bounds     ");
    print_point(min);
    printf(" to ");
    print_point(max);
    const baked_scene *baked = scene->baked;
    printf("\nGrid       %u x %u cells of %.3g m; obstacles: %zu\n", baked->grid.columns,
           baked->grid.rows, baked->grid.cell_size, (size_t)baked->obstacles.count);
    printf("Baked      %zu KiB\n", ((size_t)baked->size + 1023) / 1024);
    printf("Files      %zu for browsers to fetch\n", scene->description.file_count);
}

static void print_spawn(const scene_description *description, size_t index) {
    print_point(description->spawns[index].position);
    printf(", yaw %g degrees", degrees(description->spawns[index].yaw));
}

static void print_object(const scene_description *description, size_t index) {
    const source_object *object = &description->objects[index];
    printf("%2zu  %-16s at ", index + 1, object->name);
    print_point(object->placement.position);
    printf(", %zu triangles", object_triangles(description, object));
    if (object->mass > 0)
        printf(", %g kg", object->mass);
    if (object->joint.type != JOINT_NONE)
        printf(", %s from %g to %g", joint_names[object->joint.type], object->joint.min,
               object->joint.max);
    if (object->absent)
        printf(", only to be copied");
}

static void print_socket(const scene_description *description, size_t index) {
    printf("%-20s at ", description->sockets[index].name);
    print_point(description->sockets[index].position);
    printf(", radius %g m", description->sockets[index].radius);
}

static void print_zone(const scene_description *description, size_t index) {
    const source_zone *zone = &description->zones[index];
    printf("%-20s at ", zone->name);
    print_point(zone->position);
    printf(", %g by %g by %g m", zone->size[0], zone->size[1], zone->size[2]);
}

static void print_list(const char *title, const scene_description *description, size_t count,
                       void (*print_entry)(const scene_description *, size_t)) {
    if (count > 0)
        printf("\n%s\n", title);
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        printf("  ");
        print_entry(description, i);
        putchar('\n');
    }
    if (count > MAX_LISTED)
        printf("  and %zu more; --json lists them all\n", count - MAX_LISTED);
}

static void print_warning(const scene_description *description, size_t index) {
    fputs(list_string(&description->warnings, index), stdout);
}

static void print_reach(const reach *reach) {
    printf("Reachable  %s%.1f square metres: %.1f upright, %.1f only crouching, %.1f with no way "
           "back\n",
           reach->complete ? "" : "at least ", reach_total(reach->area),
           reach->area[ACCESS_UPRIGHT], reach->area[ACCESS_CROUCHING], reach->area[ACCESS_ONE_WAY]);
}

static void print_text(const scene *scene, const reach *reach) {
    const scene_description *description = &scene->description;
    print_summary(scene);
    if (reach)
        print_reach(reach);
    print_list("Spawns", description, description->spawn_count, print_spawn);
    print_list("Objects", description, description->object_count, print_object);
    print_list("Sockets", description, description->socket_count, print_socket);
    print_list("Zones", description, description->zone_count, print_zone);
    print_list("Warnings", description, description->warnings.count, print_warning);
}

// ---- The map's file
//
// Writes a file whole or not at all: what was there stays until its replacement is complete.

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

// Whether atomic_file_write is likely to work, so that a mistake shows before long work and not
// after.
static bool atomic_file_is_writable(const char *path, failure *error) {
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

// Follows a symbolic link, and keeps the permissions of a file that is there.
static bool atomic_file_write(const char *path, const char *bytes, size_t size, failure *error) {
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

// ---- The command

// Keeps the areas of `reach`, and releases its navigation grid.
static bool make_map(const scene *scene, const char *path, reach *reach, failure *error) {
    char *svg = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&svg, &size);
    memory_require(out && reach_find(scene->baked, REACH_MOST_NODES, reach));
    map_write(out, scene, reach);
    nav_grid_free(&reach->nav);
    memory_require(!ferror(out) && fclose(out) == 0);
    // A write beyond `ulimit -f` then fails like any other, and its temporary file is removed.
    signal(SIGXFSZ, SIG_IGN);
    bool saved = atomic_file_write(path, svg, size, error);
    free(svg);
    return saved;
}

// `reach` is NULL if no map was made.
static bool print_report(const scene *scene, const reach *reach, bool json, failure *error) {
    bool written = true;
    if (json)
        written = print_json(scene, reach);
    else
        print_text(scene, reach);
    return (written && fflush(stdout) == 0 && !ferror(stdout)) ||
           failure_set(error, "cannot write the report: %s", strerror(errno));
}

// `path` is NULL for the built-in workshop, and `map` for no floor plan.
static int inspect(const char *path, const char *map, bool json, failure *error) {
    if (map && !atomic_file_is_writable(map, error))
        return EXIT_FAILURE;
    progress_bar bar;
    reach reach;
    progress_bar_start(&bar, STDERR_FILENO, clock_now);
    scene *scene = scene_load(path, error);
    bool done = scene && (!map || make_map(scene, map, &reach, error));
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
    if (!flags_read(rows, OPTION_COUNT, count, arguments, given, &scenes, error) ||
        !check_arguments(arguments, scenes, given[OPTION_MAP].text, error) ||
        !flags_switch(given[OPTION_JSON], &json, error))
        return EXIT_USAGE;
    return inspect(scenes ? arguments[0] : NULL, given[OPTION_MAP].text, json, error);
}

void inspect_print_help(FILE *out) {
    flags_print_help(rows, OPTION_COUNT, out);
}
