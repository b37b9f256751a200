#include "scene/import/gltf/extras_warnings.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_SIZE = 512 };

void remarks_turn_to(remarks *all, const char *kind, size_t index, const char *name) {
    all->kind = kind;
    all->index = index;
    all->name = name;
}

void remarks_add(remarks *all, const char *format, ...) {
    char text[TEXT_SIZE], place[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *count = json_array_get(json_object_get(all->by_text, text), 1);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
        return;
    }
    if (all->name)
        snprintf(place, sizeof place, "%s \"%.80s\"", all->kind, all->name);
    else
        snprintf(place, sizeof place, "%s %zu", all->kind, all->index);
    if (!all->by_text)
        all->by_text = json_object();
    json_t *entry = json_pack("[oi]", json_string_nocheck(place), 1);
    all->out_of_memory |= json_object_set_new_nocheck(all->by_text, text, entry) != 0;
}

bool remarks_close(remarks *all, list *warnings) {
    bool kept = !all->out_of_memory;
    const char *text;
    json_t *entry;
    json_object_foreach(all->by_text, text, entry) {
        const char *place = json_string_value(json_array_get(entry, 0));
        json_int_t others = json_integer_value(json_array_get(entry, 1)) - 1;
        kept &= others ? list_add_string(warnings, "%s and %lld more: %s", place, others, text)
                       : list_add_string(warnings, "%s: %s", place, text);
    }
    json_decref(all->by_text);
    *all = (remarks){0};
    return kept;
}
