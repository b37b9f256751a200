#include "scene/import/names.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/text.h"

// ---- Unique names

enum { SUFFIX_BYTES = 8 };

// The first of STEM-number, STEM-(number + 1) and so on that is not taken; NULL when out of memory.
static char *find_free(const json_t *taken, const char *stem, json_int_t *number) {
    char *cut = text_truncate(stem, SCENE_MAX_NAME_BYTES - SUFFIX_BYTES), *name = NULL;
    while (cut && (!name || json_object_get(taken, name))) {
        free(name);
        if (asprintf(&name, "%s-%lld", cut, (*number)++) < 0) {
            name = NULL;
            break;
        }
    }
    free(cut);
    return name;
}

// `taken` holds, for each name, the number to try next after it; 1 until its first owner is met.
static bool make_unique(json_t *taken, char **name, const char *kind, size_t index) {
    json_t *next = *name ? json_object_get(taken, *name) : NULL;
    json_int_t number = next ? json_integer_value(next) : (json_int_t)index + 1;
    if (next && number == 1)
        return json_integer_set(next, 2) == 0;
    char *unique = find_free(taken, *name ? *name : kind, &number);
    if (next)
        json_integer_set(next, number);
    free(*name);
    *name = unique;
    return unique && json_object_set_new_nocheck(taken, unique, json_integer(2)) == 0;
}

// The first to have a name keeps it, and the others get "-2", "-3" and so on after it. One with no
// name is called by its kind and its place, such as "object-7". Each entry has `size` bytes, and
// starts with its name. False when out of memory.
static bool make_all_unique(void *entries, size_t count, size_t size, const char *kind) {
    json_t *taken = json_object();
    bool settled = taken;
    // All are entered first, so that a made-up name never takes one that an author chose.
    for (size_t i = 0; i < count && settled; i++) {
        const char *name = *(char **)((char *)entries + i * size);
        settled = !name || json_object_set_new_nocheck(taken, name, json_integer(1)) == 0;
    }
    for (size_t i = 0; i < count && settled; i++)
        settled = make_unique(taken, (char **)((char *)entries + i * size), kind, i);
    json_decref(taken);
    return settled;
}

_Static_assert(!offsetof(source_object, name) && !offsetof(source_socket, name) &&
                   !offsetof(source_zone, name),
               "each starts with its name");

// ---- References
//
// A file may use a name many times, as it does for each instance of a collection. Such a name means
// the one that is nearest in the node tree.

enum { MOST_LEVELS = 64 };

typedef struct {
    scene_description *description;
    const placed_file *file;
    json_t *final_names; // By scope_key.
    bool out_of_memory;
} renamer;

// A name, among the things of one kind at or below a node; or in the whole file, for MODEL_NONE.
typedef struct {
    uint32_t node, kind;
    char name[SCENE_MAX_NAME_BYTES + 1];
} scope_key;

static size_t key_size(const scope_key *key) {
    return offsetof(scope_key, name) + strlen(key->name);
}

static scope_key first_scope(placed_kind kind, size_t node, const char *name) {
    scope_key key = {.node = (uint32_t)node, .kind = kind};
    snprintf(key.name, sizeof key.name, "%s", name);
    return key;
}

static bool widen_scope(const renamer *renamer, scope_key *key, int level) {
    if (key->node == MODEL_NONE)
        return false;
    const uint32_t *parents = renamer->file->contents->annotations.node_parents;
    key->node = level < MOST_LEVELS ? parents[key->node] : MODEL_NONE;
    return true;
}

static json_t *look_up(const renamer *renamer, const scope_key *key) {
    return json_object_getn(renamer->final_names, (const char *)key, key_size(key));
}

static const char *final_name(const scene_description *description, const placed_mark *mark) {
    if (mark->kind == PLACED_OBJECT)
        return description->objects[mark->index].name;
    return mark->kind == PLACED_SOCKET ? description->sockets[mark->index].name
                                       : description->zones[mark->index].name;
}

static void enter_name(renamer *renamer, const placed_mark *mark) {
    scope_key key = first_scope(mark->kind, mark->from->node, mark->from->name);
    json_t *name = json_string_nocheck(final_name(renamer->description, mark));
    for (int level = 0; !look_up(renamer, &key); level++) {
        renamer->out_of_memory |= json_object_setn_nocheck(renamer->final_names, (const char *)&key,
                                                           key_size(&key), name) != 0;
        if (!widen_scope(renamer, &key, level))
            break;
    }
    json_decref(name);
}

static void set_name(renamer *renamer, char **name, const char *to) {
    char *copy = strdup(to);
    renamer->out_of_memory |= !copy;
    if (copy) {
        free(*name);
        *name = copy;
    }
}

// Returns false, and leaves the name to mean something outside the file, if nothing in it has it.
static bool rename_from(renamer *renamer, const annotation *from, placed_kind kind, char **name) {
    if (!*name)
        return false;
    scope_key key = first_scope(kind, from->node, *name);
    for (int level = 0; !look_up(renamer, &key); level++)
        if (!widen_scope(renamer, &key, level))
            return false;
    set_name(renamer, name, json_string_value(look_up(renamer, &key)));
    return true;
}

static void rename_parent(renamer *renamer, const annotation *from, source_parent *parent) {
    parent->from_extras = true;
    if (from->parent) {
        set_name(renamer, &parent->name, from->parent);
        rename_from(renamer, from, PLACED_OBJECT, &parent->name);
    } else if (from->owner != MODEL_NONE && !from->detached) {
        const source_object *owner =
            annotations_find(renamer->description, renamer->file, from->owner);
        if (owner)
            set_name(renamer, &parent->name, owner->name);
    }
}

// A part's own socket is named after it.
static void rename_condition(renamer *renamer, const annotation *from,
                             source_condition *condition) {
    rename_from(renamer, from, PLACED_OBJECT, &condition->object);
    if (condition->kind == CONDITION_SOCKET &&
        (rename_from(renamer, from, PLACED_SOCKET, &condition->place) ||
         rename_from(renamer, from, PLACED_OBJECT, &condition->place)))
        return;
    if (rename_from(renamer, from, PLACED_ZONE, &condition->place))
        condition->kind = CONDITION_ZONE;
}

static void rename_in(renamer *renamer, const placed_mark *mark) {
    const annotation *from = mark->from;
    if (mark->kind == PLACED_ZONE) {
        rename_parent(renamer, from, &renamer->description->zones[mark->index].parent);
    } else if (mark->kind == PLACED_SOCKET) {
        source_socket *socket = &renamer->description->sockets[mark->index];
        rename_parent(renamer, from, &socket->parent);
        for (size_t i = 0; i < socket->accept_count; i++)
            rename_from(renamer, from, PLACED_OBJECT, &socket->accepts[i]);
    } else {
        source_object *object = &renamer->description->objects[mark->index];
        rename_parent(renamer, from, &object->parent);
        for (size_t i = 0; i < object->joint.tools.count; i++)
            rename_from(renamer, from, PLACED_OBJECT, (char **)object->joint.tools.items + i);
        for (size_t i = 0; i < object->conditions.count; i++)
            rename_condition(renamer, from, (source_condition *)object->conditions.items + i);
    }
}

static bool rename_references(scene_description *description, const placed_file *file) {
    renamer renamer = {.description = description, .file = file, .final_names = json_object()};
    const placed_mark *marks = file->marks.items;
    for (size_t i = 0; i < file->marks.count; i++)
        if (marks[i].from->name)
            enter_name(&renamer, &marks[i]);
    for (size_t i = 0; i < file->marks.count; i++)
        rename_in(&renamer, &marks[i]);
    json_decref(renamer.final_names);
    return !renamer.out_of_memory;
}

static bool check_accepts(const scene_description *description, list *warnings) {
    json_t *names = json_object();
    bool checked = names;
    for (size_t i = 0; i < description->object_count && checked; i++)
        checked =
            json_object_set_new_nocheck(names, description->objects[i].name, json_true()) == 0;
    for (size_t i = 0; i < description->socket_count; i++) {
        const source_socket *socket = &description->sockets[i];
        for (size_t k = 0; k < socket->accept_count && checked; k++)
            checked = json_object_get(names, socket->accepts[k]) ||
                      list_add_string(warnings,
                                      "socket \"%s\" accepts \"%s\", but no object has that name",
                                      socket->name, socket->accepts[k]);
    }
    json_decref(names);
    return checked;
}

bool names_settle(scene_description *description, const placed_file *files, list *warnings) {
    bool settled =
        make_all_unique(description->objects, description->object_count, sizeof(source_object),
                        "object") &&
        make_all_unique(description->sockets, description->socket_count, sizeof(source_socket),
                        "socket") &&
        make_all_unique(description->zones, description->zone_count, sizeof(source_zone), "zone");
    for (size_t i = 0; i < description->world_count && settled; i++)
        settled = rename_references(description, &files[i]);
    return settled && check_accepts(description, warnings);
}
