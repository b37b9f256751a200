#include "tests/fuzz/served_scenes.h"

#include "tests/fuzz/require.h"

const catalog *served_scenes(void) {
    static catalog scenes;
    static const char *const BUILT_IN[] = {NULL, "pump-room"};
    static size_t count;
    while (count < sizeof BUILT_IN / sizeof *BUILT_IN) {
        failure error;
        scene *scene = scene_load(BUILT_IN[count++], &error);
        REQUIRE(scene && catalog_add(&scenes, scene, &error));
    }
    return &scenes;
}
