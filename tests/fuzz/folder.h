// Loads an input as a folder of scene files, and checks the result.
//
// The first part (parts.h) is the scene's own file. Each later one is a name, a line end, and that
// file's bytes. The importers get these as an embedded table, and so never touch the disk, whatever
// path an input names.
#pragma once

#include <stddef.h>
#include <stdint.h>

// `path` names the first part, and by its extension chooses the importer.
void folder_load(const char *path, const uint8_t *bytes, size_t size);
