// One server's uploads: DATA/uploads/NAME.glb, each as it was sent.
#pragma once

#include "base/byte_span.h"
#include "base/failure.h"
#include "base/list.h"

enum { UPLOAD_MAX_NAME = 128 };

#define UPLOAD_NAME_RULE                                                                           \
    "1 to 128 bytes of UTF-8 with no slash, backslash or control character, and no dot at the "    \
    "start"

bool upload_name_is_valid(const char *name);

// Their names, in order, for list_free_strings.
list upload_folder_list(const char *data);

// Returns a scratch file with a copy of one, or -1.
int upload_folder_read(const char *data, const char *name, failure *error);

// Whole or not at all.
bool upload_folder_write(const char *data, const char *name, byte_span glb, failure *error);
bool upload_folder_delete(const char *data, const char *name, failure *error);
