// What an author can say about a thing, whether in a manifest or in a glTF's extras: the keys, with
// their defaults and ranges. Each reader takes the entry that holds its key.
#pragma once

#include "scene/description.h"
#include "scene/import/document.h"

// Bounds on a factor, and on the length of a vector that stands for a direction.
#define MIN_SCALE 1e-6
#define MAX_SCALE 1e6

// Zeroed memory for the entries of a list, whose length goes to `count`. The caller frees it.
void *property_entries(json_field array, size_t limit, size_t size, size_t *count);

// A checked copy of `name`, which the caller frees. `at` gets the blame.
char *property_name(json_field at, const char *name);

collider_kind property_collider(json_field entry, collider_kind fallback);
double property_mass(json_field entry);
source_joint property_joint(json_field entry);
bool property_push(json_field entry, const source_joint *joint);
double property_yaw(json_field entry); // In radians.
double property_radius(json_field entry);
void property_accepts(json_field entry, source_socket *socket);

// Settings that are not given are NaN, until property_fill_walk takes them from elsewhere.
walk_settings property_walk(json_field entry);
void property_fill_walk(walk_settings *walk, walk_settings from);
