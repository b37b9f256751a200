// OBJ, with its material libraries.
#include "tests/fuzz/engine.h"
#include "tests/fuzz/folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    folder_load("scene.obj", bytes, size);
    return 0;
}
