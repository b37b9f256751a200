#include "tests/fuzz/served_scenes.h"

#include "tests/fuzz/require.h"

const catalog *served_scenes(void) {
    static catalog scenes;
    if (!scenes.count) {
        failure error;
        scene *scene = scene_load(NULL, &error);
        REQUIRE(scene && catalog_add(&scenes, scene, &error));
    }
    return &scenes;
}
