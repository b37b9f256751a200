// Why something could not be loaded, in words for the person who supplied it.
#pragma once

#include <stdbool.h>

#define OUT_OF_MEMORY "out of memory"

typedef struct {
    char message[1024]; // "FILE: PLACE: cause", with no trailing newline.
} failure;

// Sets the message, and returns false so that a caller can `return failure_set(...)`.
bool failure_set(failure *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
