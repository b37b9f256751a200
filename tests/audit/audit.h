// The audit of one scene: random walkers and led ones, all over what a person can walk to.
#pragma once

#include <stdio.h>

#include "tests/audit/audit_result.h"
#include "tests/audit/audit_scene.h"

typedef struct {
    uint64_t moves; // Of the random walkers together.
    uint64_t seed;
    unsigned threads; // The counts do not depend on it.
    bool machines;    // It is for machine_audit_run.
    FILE *alerts;     // Which tells here at once of a room with a fault. May be NULL.
} audit_plan;

audit_result audit_run(const audit_scene *audited, audit_plan plan);

// Ends a Check test, with the report, unless nothing was found and all who walked in could walk
// out.
#define AUDIT_ASSERT_CLEAN(found, place)                                                           \
    do {                                                                                           \
        if (audit_result_fault_count(found) + (found)->counts[COUNT_NOOKS] > 0) {                  \
            audit_print(stderr, (place)->loaded->description.name, found, place);                  \
            ck_abort_msg("the audit found faults");                                                \
        }                                                                                          \
    } while (0)

// With `audited`, the faults are listed too.
void audit_print(FILE *out, const char *title, const audit_result *result,
                 const audit_scene *audited);
