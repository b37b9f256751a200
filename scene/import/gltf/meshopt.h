// Buffer views compressed with EXT_meshopt_compression or KHR_meshopt_compression.
#pragma once

#include "scene/import/document.h"

// Decodes `packed` as the extension's object `compression` describes. The caller frees `decoded`
// whether or not this succeeds.
bool meshopt_unpack(json_field compression, byte_span packed, byte_span *decoded);
