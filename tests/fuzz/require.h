// What a target expects of any input, beyond what the sanitizers see.
#pragma once

#include <stdio.h>
#include <stdlib.h>

// Unlike assert, no flag turns it off. libFuzzer saves the input when the program aborts.
#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))
