// The audit of a scene's machines: rooms of random users, with their hands, among joints that are
// commanded at random.
#pragma once

#include "tests/audit/audit.h"
#include "world/world.h"

// Changes a world between its step and the checks, so that a test can plant a fault.
typedef void machine_audit_tamper(world *world);

// It takes one thread, since the simulation of loose objects has one source of random numbers.
// `tamper` may be NULL.
audit_result machine_audit_run(const audit_scene *audited, audit_plan plan,
                               machine_audit_tamper *tamper);
