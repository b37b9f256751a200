#include "server/cli/commands.h"

#include <string.h>

#include "scene/import/import.h"
#include "server/cli/map/map.h"
#include "server/cli/report.h"
#include "server/runtime/memory.h"
#include "server/storage/uploads/baker.h"

// The importer looks for whatever the GLB names in this table, and so never on the disk.
static scene *load(const char *file, byte_span glb, failure *error) {
    if (glb.size < 4 || memcmp(glb.bytes, "glTF", 4) != 0) {
        failure_set(error, "%s: %s", file,
                    glb.size
                        ? "it is not a GLB (binary glTF); the web client converts other formats"
                        : "it is empty");
        return NULL;
    }
    const embedded_file table[] = {{file, glb.bytes, glb.size}, {0}};
    scene_description description;
    if (!import_scene(file, table, &description, error))
        return NULL;
    free(description.name); // It ends at the first dot.
    description.name = memory_format("%.*s", (int)(strrchr(file, '.') - file), file);
    return scene_bake(&description, error);
}

int bake_command(int count, char **arguments, failure *error) {
    if (count != 2 || !strrchr(arguments[1], '.')) {
        failure_set(error, BAKER_COMMAND " is for the server's own use; see inspect");
        return EXIT_USAGE;
    }
    byte_span glb;
    scene *scene = baker_enter(&glb, error) ? load(arguments[1], glb, error) : NULL;
    reach reach;
    char *map = scene && strcmp(arguments[0], "map") == 0 ? map_draw(scene, &reach) : NULL;
    baker_leave(scene, scene ? report_json(scene, map ? &reach : NULL) : NULL, map ? map : "",
                error);
}
