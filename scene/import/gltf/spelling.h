// Turns extras, as people type them into a modelling tool, into what a manifest would have said.
//
// Such a panel has no groups and, in some tools, nothing but text. So `joint_max` and `joint.max`
// stand for "max" within "joint", 1 stands for true, and text stands for the JSON that it spells.
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { SPELLING_KEY_SIZE = 64 };

// The flat form of `key` within `group`, which is flat or empty.
void spelling_flatten(char flat[SPELLING_KEY_SIZE], const char *group, const char *key);

bool spelling_is_group(const char *flat);

// A new reference to the value of a flat key as a manifest would have it, where that can be told.
json_t *spelling_interpret(const char *flat, json_t *value);

// The manifest's form of two sets of flat keys, either of which may be NULL; `over` wins. The
// caller releases it, and may change its groups. NULL when out of memory.
json_t *spelling_nest(json_t *under, json_t *over);
