#include "scene/import/gltf/resources.h"

#include <stdlib.h>
#include <string.h>

#include "base/percent.h"
#include "scene/import/path.h"

static size_t count_of(field root, const char *list) {
    return json_array_size(field_get(root, list).value);
}

// It lasts until the next call.
static json_t *entry_of(field root, const char *list, size_t index) {
    document_put_back(root.file);
    return field_at(field_get(root, list), index).value;
}

static const char *file_named_by(const json_t *entry) {
    const char *uri = json_string_value(json_object_get(entry, "uri"));
    return uri && !buffers_is_data_uri(uri) ? uri : NULL;
}

static void add_file(field root, const json_t *entry, list *names) {
    const char *uri = file_named_by(entry);
    if (uri && list_add_string(names, "%s", uri))
        percent_decode(list_string(names, names->count - 1));
    else if (uri)
        field_fail(root, OUT_OF_MEMORY);
}

// Marks each index below `count` that is given as `key`, at any depth, and so in extensions too.
static void mark_references(json_t *value, const char *key, bool *marks, size_t count) {
    const json_t *index = json_object_get(value, key);
    if (json_is_number(index) && json_number_value(index) >= 0 &&
        json_number_value(index) < (double)count)
        marks[(size_t)json_number_value(index)] = true;
    for (size_t i = 0; i < json_array_size(value); i++)
        mark_references(json_array_get(value, i), key, marks, count);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        mark_references(json_object_iter_value(at), key, marks, count);
}

// Those with no geometry, which may hold such things as texture coordinates, animations and images.
static void list_other_buffers(field root, const buffers *data, model *result) {
    bool *views = calloc(data->view_count + data->buffer_count + 1, sizeof *views);
    if (!views) {
        field_fail(root, OUT_OF_MEMORY);
        return;
    }
    bool *used = views + data->view_count;
    for (const char *const *list = WORDS("accessors", "images", "meshes"); *list; list++)
        for (size_t i = 0; i < count_of(root, *list); i++)
            mark_references(entry_of(root, *list, i), "bufferView", views, data->view_count);
    for (size_t i = 0; i < data->view_count; i++)
        if (views[i])
            mark_references(entry_of(root, "bufferViews", i), "buffer", used, data->buffer_count);
    for (size_t i = 0; i < data->buffer_count; i++)
        if (!data->loaded[i].bytes)
            add_file(root, entry_of(root, "buffers", i),
                     used[i] ? &result->other_buffers : &result->unused_buffers);
    free(views);
}

void resources_list(field root, const buffers *data, model *result) {
    bool others = false;
    for (size_t i = 0; i < data->buffer_count; i++) {
        const json_t *buffer = entry_of(root, "buffers", i);
        if (data->loaded[i].bytes)
            add_file(root, buffer, &result->geometry_buffers);
        else
            others |= file_named_by(buffer) != NULL;
    }
    if (others) // Few files have any, and the search reads all of a large one again.
        list_other_buffers(root, data, result);
    for (size_t i = 0; i < count_of(root, "images"); i++)
        add_file(root, entry_of(root, "images", i), &result->images);
}
