// Tells from a file's first bytes whether it is what a mesh takes it for. A mesh may come from a
// stranger and lie beside keys and databases, and whatever it names is offered to every guest.
#pragma once

#include "scene/description.h"
#include "scene/import/file.h"

enum { SNIFF_BYTES = 4096 };

// `head` is the first SNIFF_BYTES of the file at `path`, or all of it. Returns why the file is not
// of that kind, or NULL. Meshes and material libraries are judged further by their readers.
const char *sniff_check(file_kind kind, const char *path, blob head);

// Whether it has one of the extensions that glTF gives to buffers, whose bytes could be anything.
bool sniff_is_named_as_buffer(const char *path);
