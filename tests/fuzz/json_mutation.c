#include "tests/fuzz/json_mutation.h"

#include <string.h>

#include "tests/fuzz/engine.h"

// A member of an object, or with no key an element of an array.
typedef struct {
    json_t *owner, *value;
    const char *key;
    size_t index;
} json_slot;

static size_t below(random_source *random, size_t count) {
    return random_bits(random) % count;
}

static size_t child_count(const json_t *value) {
    return json_object_size(value) + json_array_size(value);
}

static json_slot random_child(json_t *owner, random_source *random) {
    size_t index = below(random, child_count(owner));
    if (json_is_array(owner))
        return (json_slot){owner, json_array_get(owner, index), NULL, index};
    void *at = json_object_iter(owner);
    while (index-- > 0)
        at = json_object_iter_next(owner, at);
    return (json_slot){owner, json_object_iter_value(at), json_object_iter_key(at), 0};
}

static json_slot random_slot(json_t *root, random_source *random) {
    json_slot at = random_child(root, random);
    while (child_count(at.value) > 0 && below(random, 6) > 0)
        at = random_child(at.value, random);
    return at;
}

// Limits of the formats and of the machine's numbers, and glTF's component types.
static double odd_number(double old, random_source *random) {
    static const double numbers[] = {
        0,     -1,    0.5,   1e-6,  1e-30, 1e-45, 1e-170,  1e-310,     90,         255,
        256,   360,   4096,  5120,  5121,  5122,  5123,    5125,       5126,       19999,
        65535, 65536, 1e6,   1e9,   1e20,  3e38,  1e39,    2147483648, 4294967295, 4294967296,
        1e155, 1e308, 20001, 0.001, 1000,  100,   60000000};
    switch (below(random, 6)) {
    case 0:
        return (double)below(random, 8);
    case 1:
        return old + (double)below(random, 9) - 4;
    case 2:
        return old * random_between(random, -2, 2);
    case 3:
        return random_between(random, -3, 3);
    default:
        return numbers[below(random, sizeof numbers / sizeof *numbers)] *
               (below(random, 4) ? 1 : -1);
    }
}

// NULL if the result is not UTF-8.
static json_t *odd_text(const char *old) {
    char text[1024];
    size_t size = strnlen(old, sizeof text);
    memcpy(text, old, size);
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text));
}

static json_t *odd_value(json_t *root, const json_t *old, random_source *random) {
    static const char *const strangers[] = {"null", "true", "false", "[]", "{}", "\"\"", "1"};
    if (below(random, 8) == 0)
        return json_loads(strangers[below(random, sizeof strangers / sizeof *strangers)],
                          JSON_DECODE_ANY, NULL);
    if (json_is_number(old) && below(random, 8) > 0)
        return json_real(odd_number(json_number_value(old), random));
    if (json_is_string(old) && below(random, 2) > 0)
        return odd_text(json_string_value(old));
    return json_deep_copy(random_slot(root, random).value);
}

// Takes `value` over. NULL changes nothing.
static void put(json_slot at, json_t *value) {
    if (at.key)
        json_object_set_new(at.owner, at.key, value);
    else
        json_array_set_new(at.owner, at.index, value);
}

static void repeat(json_slot at, random_source *random) {
    if (at.key) {
        json_t *key = odd_text(at.key);
        json_object_set_new(at.owner, json_string_value(key), json_deep_copy(at.value));
        json_decref(key);
        return;
    }
    for (size_t copies = below(random, 8) ? 1 : below(random, 128); copies > 0; copies--)
        json_array_append_new(at.owner, json_deep_copy(at.value));
}

void json_mutation_change(json_t *root, random_source *random) {
    if (child_count(root) == 0)
        return;
    json_slot at = random_slot(root, random);
    size_t choice = below(random, 8);
    if (choice == 0 && at.key)
        json_object_del(at.owner, at.key);
    else if (choice == 0)
        json_array_remove(at.owner, at.index);
    else if (choice == 1)
        repeat(at, random);
    else
        put(at, odd_value(root, at.value, random));
}

void json_mutation_copy(json_t *root, json_t *donor, random_source *random) {
    if (child_count(donor) == 0 || json_typeof(root) != json_typeof(donor))
        return;
    json_slot from = random_child(donor, random);
    json_t *counterpart = from.key ? json_object_get(root, from.key)
                                   : json_array_get(root, below(random, json_array_size(root) + 1));
    if (counterpart && child_count(from.value) > 0 && below(random, 5) > 0)
        json_mutation_copy(counterpart, from.value, random);
    else if (from.key)
        json_object_set_new(root, from.key, json_deep_copy(from.value));
    else
        json_array_append_new(root, json_deep_copy(from.value));
}
