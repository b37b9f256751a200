// Leads a walker along a route with the stick.
#pragma once

#include "tests/audit/checked_walker.h"

// A route passes if the walker arrives, having made good this share of the commanded distance.
#define LEAD_LEAST_PACE 0.95

typedef struct {
    float speed, dt;
} lead_pace;

// `route` is a list of vec3 from paths_route. Returns the share that was made good.
double lead_along(const audit_scene *audited, const list *route, lead_pace pace, uint64_t number,
                  audit_result *result);
