#include "tests/fuzz/served.h"

#include "tests/fuzz/promise.h"

const catalog *served_scenes(void) {
    static catalog scenes;
    if (!scenes.count) {
        failure error;
        scene *loaded = scene_load(NULL, &error);
        PROMISE(loaded && catalog_add(&scenes, loaded, &error));
    }
    return &scenes;
}
