#include "scene/import/gltf/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/document.h"
#include "scene/import/text.h"

// ---- Values
//
// Each function here returns a new reference.

static json_t *parse(const char *text) {
    return json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}

// Blender shows a list or a group as Python writes it, so that is what people copy.
static json_t *parse_python(const char *text) {
    char *copy = strdup(text), quote = 0;
    for (char *at = copy; at && *at; at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            *at = '"';
        } else if (!quote && (*at == 'T' || *at == 'F')) {
            *at = *at == 'T' ? 't' : 'f';
        }
    }
    json_t *value = copy ? parse(copy) : NULL;
    free(copy);
    return value;
}

static bool opens_json(const char *text) {
    text += strspn(text, " ");
    return *text == '[' || *text == '{';
}

// The JSON that text spells, or else the value itself.
static json_t *as_json(json_t *value) {
    const char *text = json_string_value(value);
    json_t *meant = text ? parse(text) : NULL;
    if (text && !meant && opens_json(text))
        meant = parse_python(text);
    return meant ? meant : json_incref(value);
}

static json_t *as_flag(json_t *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; json_is_string(value) && i < sizeof words / sizeof *words; i++)
        if (strcasecmp(json_string_value(value), words[i]) == 0)
            return json_boolean(i % 2);
    json_t *meant = as_json(value);
    double number = json_number_value(meant);
    if (!json_is_number(meant) || (number != 0 && number != 1))
        return meant;
    json_decref(meant);
    return json_boolean(number == 1);
}

static json_t *as_collider(json_t *value) {
    json_t *flag = as_flag(value);
    return json_is_boolean(flag) ? json_string(json_is_true(flag) ? "mesh" : "none") : flag;
}

static json_t *as_numbers(json_t *value) {
    const char *text = json_string_value(value);
    char bracketed[256];
    json_t *meant = NULL;
    if (text && strchr(text, ',') && strlen(text) < sizeof bracketed - 2) {
        text += *text == '(';
        snprintf(bracketed, sizeof bracketed, "[%.*s]", (int)strcspn(text, ")"), text);
        meant = opens_json(text) ? NULL : parse(bracketed);
    }
    return meant ? meant : as_json(value);
}

// Blender exports a property that points to an object as a group, with its name and type.
static json_t *as_name(json_t *value) {
    json_t *name = json_object_get(value, "name");
    return json_incref(json_is_string(name) && json_object_get(value, "type") ? name : value);
}

// Only false and empty text mean none, since "off" and "0" are fair names.
static json_t *as_name_or_none(json_t *value) {
    const char *text = json_string_value(value);
    bool none = text ? !*text || strcasecmp(text, "false") == 0
                     : json_is_number(value) && json_number_value(value) == 0;
    return none ? json_false() : as_name(value);
}

static json_t *trimmed(const char *text, size_t length) {
    size_t spaces = strspn(text, " ");
    spaces = spaces < length ? spaces : length;
    while (length > spaces && text[length - 1] == ' ')
        length--;
    return json_stringn(text + spaces, length - spaces);
}

static json_t *as_names(json_t *value) {
    json_t *meant = as_json(value);
    if (json_is_array(meant))
        return meant;
    json_decref(meant);
    json_t *one = as_name(value);
    if (one != value)
        return json_pack("[o]", one);
    const char *text = json_string_value(value);
    if (!text)
        return one;
    json_decref(one);
    json_t *names = json_array();
    for (; *(text += strspn(text, ", ")); text += strcspn(text, ","))
        json_array_append_new(names, trimmed(text, strcspn(text, ",")));
    return names;
}

// Also the two ends in order: "closed, open".
static json_t *as_labels(json_t *value) {
    json_t *ends = as_names(value);
    json_t *meant =
        json_array_size(ends) == 2 && !json_is_object(value) &&
                !(json_is_string(value) && *json_string_value(value) == '{')
            ? json_pack("{sOsO}", "min", json_array_get(ends, 0), "max", json_array_get(ends, 1))
            : as_json(value);
    json_decref(ends);
    return meant;
}

// ---- Conditions in words

// Where `word` last stands in `text`, after something else; or NULL.
static const char *find_last(const char *text, const char *word) {
    const char *found = NULL;
    for (const char *at = text; *at && (at = strcasestr(at + 1, word));)
        found = at;
    return found;
}

static json_t *parse_place(const char *text, bool negated) {
    const char *last = find_last(text, " ");
    bool filled = last && (strcasecmp(last, " filled") == 0 || strcasecmp(last, " in") == 0);
    if (filled || (last && (strcasecmp(last, " empty") == 0 || strcasecmp(last, " out") == 0)))
        return json_pack("{sosb}", "socket", trimmed(text, last - text), "not", negated == filled);
    const char *in = find_last(text, " in ");
    return in ? json_pack("{sososb}", "object", trimmed(text, in - text), "socket",
                          trimmed(in + 4, strlen(in + 4)), "not", negated)
              : NULL;
}

// "Valve at closed", "Tag in Hook", "Hook filled" or "Bolt out", each perhaps after "not". A place
// is called a socket until its name is looked up. NULL for anything else.
static json_t *parse_condition(const char *text) {
    bool negated = strncasecmp(text, "not ", 4) == 0;
    text += negated ? 4 : 0;
    const char *at = find_last(text, " at "), *split = at ? at : find_last(text, "=");
    if (!split)
        return parse_place(text, negated);
    const char *rest = split + (at ? 4 : 1);
    json_t *where = trimmed(rest, strlen(rest)), *number = parse(rest);
    json_t *condition = json_pack("{sosOsb}", "object", trimmed(text, split - text), "at",
                                  json_is_number(number) ? number : where, "not", negated);
    json_decref(where);
    json_decref(number);
    return condition;
}

static json_t *as_condition(json_t *value) {
    json_t *meant = json_is_string(value) ? parse_condition(json_string_value(value)) : NULL;
    json_t *negated = json_object_get(value, "not");
    if (negated && (meant = json_copy(value)))
        json_object_set_new(meant, "not", as_flag(negated));
    return meant ? meant : json_incref(value);
}

static json_t *as_conditions(json_t *value) {
    const char *text = json_string_value(value);
    json_t *given = text && !opens_json(text) ? as_names(value) : as_json(value);
    json_t *meant = json_is_array(given) ? json_array() : as_condition(given);
    for (size_t i = 0; i < json_array_size(given); i++)
        json_array_append_new(meant, as_condition(json_array_get(given, i)));
    json_decref(given);
    return meant;
}

json_t *spelling_interpret(const char *flat, json_t *value) {
    if (text_is_among(flat, WORDS("object", "spawn", "socket", "zone", "present", "push", "locked",
                                  "climb", "tool", "ratchet", "mate", "animation", "joint",
                                  "joint_locked", "joint_comes_out", "joint_collide")))
        return as_flag(value);
    if (text_is_among(flat, WORDS("name", "clip", "joint_labels_min", "joint_labels_max")))
        return json_incref(value);
    if (text_is_among(flat, WORDS("parent", "layer")))
        return as_name_or_none(value);
    if (text_is_among(flat, WORDS("accepts", "joint_tool")))
        return as_names(value);
    if (text_is_among(flat, WORDS("joint_anchor", "joint_axis", "mate_position", "mate_rotation")))
        return as_numbers(value);
    if (strcmp(flat, "collider") == 0)
        return as_collider(value);
    if (strcmp(flat, "joint_labels") == 0)
        return as_labels(value);
    return strcmp(flat, "requires") == 0 ? as_conditions(value) : as_json(value);
}

// ---- Keys

static const char *const groups[] = {"joint_labels", "joint", "walk_bump", "walk", "mate", NULL};

void spelling_flatten(char flat[SPELLING_KEY_SIZE], const char *group, const char *key) {
    snprintf(flat, SPELLING_KEY_SIZE, "%.20s%s%.40s", group, *group ? "_" : "", key);
    for (char *dot = flat; (dot = strchr(dot, '.'));)
        *dot = '_';
}

bool spelling_is_group(const char *flat) {
    return text_is_among(flat, groups);
}

// `key` is what is left of `flat`. A group that was given as something else keeps that value, for
// its reader to object to.
static bool set_nested(json_t *within, const char *flat, const char *key, json_t *value) {
    size_t length = strcspn(key, "_");
    char path[SPELLING_KEY_SIZE];
    snprintf(path, sizeof path, "%.*s", (int)(key + length - flat), flat);
    if (!spelling_is_group(path) || (!key[length] && !json_is_object(value)))
        return json_object_set(within, key, value) == 0;
    json_t *group = json_object_getn(within, key, length);
    if (!group && json_object_setn_new(within, key, length, group = json_object()) != 0)
        return false;
    return !key[length] || !json_is_object(group) ||
           set_nested(group, flat, key + length + 1, value);
}

// `joint` or `mate` by itself switches its group on or off, and `joint` may give the type.
static bool set_key(json_t *entry, const char *flat, json_t *value) {
    bool joint = strcmp(flat, "joint") == 0;
    if (joint && json_is_string(value))
        flat = "joint_type";
    if (!json_is_boolean(value) || (!joint && strcmp(flat, "mate") != 0))
        return set_nested(entry, flat, flat, value);
    if (json_is_false(value))
        return json_object_set(entry, flat, json_null()) == 0;
    return json_object_get(entry, flat) || json_object_set_new(entry, flat, json_object()) == 0;
}

json_t *spelling_nest(json_t *under, json_t *over) {
    json_t *flat = under ? json_copy(under) : json_object(), *entry = json_object(), *value;
    bool nested = flat && entry && (!over || json_object_update(flat, over) == 0);
    const char *key;
    json_object_foreach(flat, key, value) {
        nested = nested && set_key(entry, key, value);
    }
    json_decref(flat);
    if (nested)
        return entry;
    json_decref(entry);
    return NULL;
}
