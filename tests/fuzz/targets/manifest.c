// The manifest, with the meshes that it places.
#include "tests/fuzz/engine.h"
#include "tests/fuzz/folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    folder_load("scene.json", bytes, size);
    return 0;
}
