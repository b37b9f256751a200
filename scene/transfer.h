// Copies a baked scene from one process to another that runs the same program. It is no format to
// store: structs go as they lie in memory, followed by whatever they point to.
#pragma once

#include <stdio.h>

#include "scene/scene.h"

bool transfer_write(FILE *out, const scene *scene);

// NULL if the stream is cut or memory runs out. None of its files is `embedded`, and its lists
// cannot grow.
scene *transfer_read(FILE *in);
