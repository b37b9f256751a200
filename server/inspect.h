// `holdfast inspect`: loads and bakes a scene, and reports on it.
#pragma once

#include <stdbool.h>

// Reports on the scene at `path`, or on the built-in workshop for NULL, to standard output: as one
// JSON object, or as text for a person. Returns the exit status: 0, 2 for a scene that cannot be
// loaded (the cause goes to standard error), or 1 when the report cannot be written.
int inspect_run(const char *path, bool json);
