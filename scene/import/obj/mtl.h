// An OBJ's material library, of which only the names of the textures matter here.
#pragma once

#include "base/byte_span.h"
#include "base/list.h"

// Adds each texture's name, as written, to `textures`. Returns the cause of a failure, or NULL.
// To count as a library, a file starts with `newmtl`; or its path ends in .mtl, and it has a
// material, a texture or no statement at all.
const char *mtl_list_textures(const char *path, byte_span contents, list *textures);
