// What a mesh's materials tell of it as a solid.
#pragma once

#include "scene/import/document.h"
#include "scene/import/model.h"

// The opacity of the most opaque of these primitives. A faulty material is opaque, and no error.
part_opacity material_opacity(json_field primitives);
