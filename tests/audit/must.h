#pragma once

#include <stdio.h>
#include <stdlib.h>

// Passes on what was allocated. An audit that is out of memory has nothing to report.
static inline void *must(void *memory) {
    if (!memory) {
        fputs("audit: out of memory\n", stderr);
        abort();
    }
    return memory;
}
