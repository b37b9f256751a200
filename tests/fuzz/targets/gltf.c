// glTF and GLB, with the buffers and images that they name.
#include <stdbool.h>

#include "tests/fuzz/engine.h"
#include "tests/fuzz/folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    bool binary = size > 0 && bytes[0] == 'g';
    folder_load(binary ? "scene.glb" : "scene.gltf", bytes, size);
    return 0;
}
