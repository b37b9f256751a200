// Lets each file of tests join its folder's program with no list to keep up to date.
#pragma once

#include <check.h>

// Runs `tests`, which ends in NULL, as the Check test case `name`.
void suite_register(const char *name, const TTest *const *tests);

// Ends a test file: TEST_CASE(walls, stops_a_radius_short, slides_when_oblique)
#define TEST_CASE(name, ...)                                                                       \
    __attribute__((constructor)) static void register_##name(void) {                               \
        suite_register(#name, (const TTest *[]){__VA_ARGS__, NULL});                               \
    }
