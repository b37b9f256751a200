// Random changes to a JSON tree, after which it is still JSON.
#pragma once

#include <jansson.h>

#include "tests/support/random.h"

// Changes, drops or repeats one value of `root`.
void json_mutation_change(json_t *root, random_source *random);

// Copies one value of `donor` into `root`, by the same keys as far as both have them.
void json_mutation_copy(json_t *root, json_t *donor, random_source *random);
