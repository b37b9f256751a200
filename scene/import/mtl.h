// An OBJ's material library, of which only the names of the textures matter here.
#pragma once

#include "scene/array.h"
#include "scene/import/file.h"

// Adds each texture's name, as written, to `textures`. Returns the cause of a failure, or NULL.
const char *mtl_list_textures(blob contents, string_list *textures);
