// Wavefront OBJ: the faces of a file, with each object or group as a part.
#pragma once

#include "base/failure.h"
#include "scene/import/model.h"

// Fills the empty model `result`, which the caller frees whether or not this succeeds. Opens no
// other file.
bool obj_read(const model_input *input, model *result, failure *error);
