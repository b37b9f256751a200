// Whether a user who has walked somewhere upright can also walk back without ducking.
#pragma once

#include "tests/audit/checked_walker.h"
#include "tests/support/random.h"

// Walks at random from `start`, at one height, and then tries to return. It is a fault if only a
// crouching user could.
void way_back_check(const audit_scene *audited, vec3 start, random_source *random, uint64_t number,
                    audit_result *result);
