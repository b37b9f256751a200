// Turns the formats that the importer does not read into a GLB, by running clients/convert under
// Node.js. Nothing is written to the disk.
#pragma once

#include "base/embedded.h"
#include "base/failure.h"

#define CONVERT_EXTENSIONS ".ifc, .step, .stp, .fbx, .stl or .ply"

// Whether the file has one of those extensions.
bool convert_is_needed(const char *path);

// Gives this process the converter: its script, and the web client's files, among which are its
// libraries. Call it before there are threads. A program that never does converts nothing.
void convert_enable(const embedded_file *script, const embedded_file *web_client);

// Returns a table with one file, NAME.glb, as one allocation for the caller to free. NULL on
// failure.
embedded_file *convert_file(const char *path, failure *error);
