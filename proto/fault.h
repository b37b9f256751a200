// Why bytes are not a message.
#pragma once

#include "proto/names.h"

typedef struct {
    error_code code;
    char message[256]; // Names the key and the cause.
} plain_fault;

// Records "`KEY` CAUSE", unless there is a fault already. Returns false.
bool fault_note(plain_fault *fault, error_code code, const char *key, const char *cause);

// Replaces the fault. A message that is too long is cut between characters. Returns false.
bool fault_set(plain_fault *fault, error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
