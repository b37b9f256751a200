// The allow-list of files that a renderer may fetch.
//
// Each mesh gets a numbered folder of its own ("0/plant.gltf"), under which the files that it names
// keep their relative places ("0/textures/steel.png"). So its references work unchanged, meshes
// with the same name do not clash, and a URL tells nothing about the server's disk.
#pragma once

#include "scene/import/model.h"

typedef struct {
    scene_description *description;
    size_t capacity; // Of its `files`.
    size_t mesh_count;
} asset_list;

// Lists the mesh at `file`, and those of its buffers, materials and images that lie in its folder,
// are not hidden and are what it says; the rest become one of its warnings. Returns the mesh's URL,
// which the description owns, or NULL when out of memory.
const char *asset_list_add_mesh(asset_list *files, file_location file, model *mesh);
