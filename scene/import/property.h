// What an author can say about a thing, whether in a manifest or in a glTF's extras: the keys, with
// their defaults and ranges. Each reader takes the entry that holds its key.
#pragma once

#include "scene/description.h"
#include "scene/import/document.h"

// Bounds on a factor, and on the length of a vector that stands for a direction.
#define MIN_SCALE 1e-6
#define MAX_SCALE 1e6

#define MAX_DEGREES 360000.0 // A thousand turns.

// Zeroed memory for the entries of a list, whose length goes to `count`. The caller frees it.
void *property_entries(json_field array, size_t limit, size_t size, size_t *count);

// A checked copy of `name`, which the caller frees. `at` gets the blame.
char *property_name(json_field at, const char *name);

// The name that `at` holds, likewise; NULL if it is absent.
char *property_optional_name(json_field at);

// Adds one name, or a list of them, to a list of strings.
void property_names(json_field at, list *names);

// A quaternion, brought to unit length; `rotation` is kept if absent. Returns the length it had.
double property_rotation(json_field at, double rotation[4]);

collider_kind property_collider(json_field entry, collider_kind fallback);
animation_mode property_animation(json_field entry, animation_mode fallback);
source_mate property_mate(json_field entry);
double property_yaw(json_field entry); // In radians.

// The number of the layer with this name, from 1, which is added if it is new. 0 if there is no
// space for it, and SIZE_MAX when out of memory.
size_t property_find_layer(list *layers, const char *name);

// Likewise for scenery that is in all of several layers, as description_layers_of numbers it.
size_t property_find_layers(scene_description *description, const list *names);

#define SOCKET_KEYS "radius", "accepts", "parent", "guide", "angle"

// Reads those, into a socket that the caller frees whether or not the document fails.
void property_socket(json_field entry, source_socket *socket);

// Settings that are not given are NaN, until property_fill_walk takes them from elsewhere.
walk_settings property_walk(json_field entry);
void property_fill_walk(walk_settings *walk, walk_settings from);
