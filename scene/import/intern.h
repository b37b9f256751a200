// Numbers things in the order in which they are first met, so that equal ones are made once.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// The number that these bytes have in the JSON object `map`, where new ones get the next number.
// SIZE_MAX when out of memory.
static inline size_t intern_index(json_t *map, const void *key, size_t size) {
    json_t *known = json_object_getn(map, key, size);
    if (known)
        return json_integer_value(known);
    size_t next = json_object_size(map);
    bool added = json_object_setn_new_nocheck(map, key, size, json_integer((json_int_t)next)) == 0;
    return added ? next : SIZE_MAX;
}
