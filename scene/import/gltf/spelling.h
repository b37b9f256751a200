// Turns extras, as people type them into a modelling tool, into what a manifest would have said.
//
// Such a panel has no groups and, in some tools, nothing but text. So `joint_max` and `joint.max`
// stand for "max" within "joint", 1 stands for true, and text stands for the JSON that it spells.
#pragma once

#include "scene/import/gltf/extras_warnings.h"

typedef enum { SPELLING_NODE, SPELLING_SCENE } spelling_kind;

// Our keys among `extras`, which may be anything, in their flat form; NULL if there are none.
// Remarks on keys that are nearly ours. The caller releases the result.
json_t *spelling_gather(json_t *extras, spelling_kind kind, remarks *notes);

// The manifest's form of two such results, either of which may be NULL; `over` wins. The caller
// releases it. NULL when out of memory.
json_t *spelling_nest(json_t *under, json_t *over);
