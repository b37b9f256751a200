// A yard of every kind of machine, each built too near to something.
#pragma once

#include "tests/audit/audit_scene.h"

scene_description yard_describe(void);
audit_scene yard_open(void);
