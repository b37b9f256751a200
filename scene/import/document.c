#include "scene/import/document.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "scene/import/text.h"

// A list this long is parsed lazily. The fuzzers lower it, to get there with small files.
#ifndef LEAST_LIST_BYTES
#define LEAST_LIST_BYTES (1 << 20)
#endif

enum { PHRASE_SIZE = DOCUMENT_PLACE_SIZE };

// What people put in JSON by hand, or scripts by accident, and jansson reports only as a token.
static const char *syntax_hint(const char *complaint) {
    static const char *const hints[][2] = {
        {"near '/'", "JSON has no comments"},
        {"near '#'", "JSON has no comments"},
        {"expected near '}'", "JSON allows no comma after the last entry"},
        {"token near ']'", "JSON allows no comma after the last entry"},
        {"near '''", "JSON text goes in straight double quotes"},
        {"near '\xE2\x80", "JSON text goes in straight double quotes"},
        {"invalid escape", "write a backslash as \\\\, or use / in paths"},
        {"near 'NaN'", "numbers must be finite"},
        {"Infinity'", "numbers must be finite"},
        {"near end of file", "the file may be cut short"},
    };
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (strstr(complaint, hints[i][0]))
            return hints[i][1];
    return NULL;
}

// NULL after setting the document's error.
static json_t *parse_whole(document *document) {
    json_error_t syntax;
    json_t *root = json_loadb((const char *)document->text.bytes, document->text.size,
                              document->flags, &syntax);
    if (!root) {
        const char *hint = memchr(document->text.bytes, '\0', document->text.size)
                               ? "it has zero bytes; " TEXT_ZERO_HINT
                               : syntax_hint(syntax.text);
        failure_set(document->error, "%s: line %d, column %d: not valid JSON: %s%s%s",
                    document->path, syntax.line, syntax.column, syntax.text, hint ? "; " : "",
                    hint ? hint : "");
    }
    return root;
}

static bool check_utf8(document *document, document_kind kind) {
    byte_span text = document->text;
    size_t valid = utf8_valid_length((const char *)text.bytes, text.size), line = 1;
    if (valid == text.size)
        return true;
    if (kind == DOCUMENT_EMBEDDED) {
        document->text = text_replace_strays(text.bytes, text.size);
        byte_span_free(&text);
        return document->text.bytes ||
               failure_set(document->error, "%s: " OUT_OF_MEMORY, document->path);
    }
    for (size_t i = 0; i < valid; i++)
        line += text.bytes[i] == '\n' || (text.bytes[i] == '\r' && text.bytes[i + 1] != '\n');
    return failure_set(document->error,
                       "%s: line %zu: the byte 0x%02X is not UTF-8; save the file as UTF-8",
                       document->path, line, text.bytes[valid]);
}

bool document_open(document *file, const char *path, byte_span raw, document_kind kind,
                   failure *error) {
    // Reals throughout: 2.0 is a fine index, and an oversized integer in `extras` harms nobody.
    size_t flags = JSON_DECODE_INT_AS_REAL |
                   (kind == DOCUMENT_TYPED ? JSON_REJECT_DUPLICATES : JSON_ALLOW_NUL);
    *file = (document){.path = path, .error = error, .failed = true, .flags = flags};
    const char *cause = text_decode(raw, &file->text);
    if (cause)
        return failure_set(error, "%s: %s", path, cause);
    if (!check_utf8(file, kind))
        return false;
    if (kind != DOCUMENT_TYPED)
        file->lazy = lazy_json_open(file->text, flags, LEAST_LIST_BYTES, &file->root);
    if (!file->lazy)
        file->root = parse_whole(file);
    file->failed = !file->root;
    return file->root;
}

void document_release(document *document) {
    if (document->lazy)
        lazy_json_release(document->lazy);
}

void document_close(document *document) {
    lazy_json_close(document->lazy);
    json_decref(document->root);
    byte_span_free(&document->text);
    document->lazy = NULL;
    document->root = NULL;
}

json_field document_root(document *document) {
    return (json_field){.file = document, .value = document->root};
}

const char *document_forgive(document *document) {
    document->failed = false;
    const char *message = document->error->message;
    return message + strnlen(message, strlen(document->path) + strlen(": "));
}

static void prepend_step(char *place, const char *key, size_t index) {
    char rest[PHRASE_SIZE];
    memcpy(rest, place, sizeof rest);
    if (key)
        snprintf(place, PHRASE_SIZE, ".%.60s%.250s", key, rest);
    else
        snprintf(place, PHRASE_SIZE, "[%zu]%.250s", index, rest);
}

// Fields carry no path, which keeps reading cheap; the one that is blamed is searched for.
static bool prepend_route(char *place, json_t *from, const json_t *target) {
    if (from == target)
        return true;
    const char *key;
    json_t *child;
    json_object_foreach(from, key, child) {
        if (prepend_route(place, child, target)) {
            prepend_step(place, key, 0);
            return true;
        }
    }
    for (size_t i = 0; i < json_array_size(from); i++) {
        if (prepend_route(place, json_array_get(from, i), target)) {
            prepend_step(place, NULL, i);
            return true;
        }
    }
    return false;
}

bool field_fail(json_field at, const char *format, ...) {
    if (at.file->failed)
        return false;
    at.file->failed = true;
    char cause[sizeof at.file->error->message], place[PHRASE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    *at.file->place = '\0';
    if (!at.container)
        return failure_set(at.file->error, "%s: %s", at.file->path, cause);
    prepend_step(place, at.key, at.index);
    prepend_route(place, at.file->root, at.container);
    snprintf(at.file->place, sizeof at.file->place, "%s", place + (*place == '.'));
    return failure_set(at.file->error, "%s: %s: %s", at.file->path, at.file->place, cause);
}

static bool expected(json_field at, const char *what) {
    if (json_is_string(at.value))
        return field_fail(at, "expected %s, not the text \"%.60s\"", what,
                          json_string_value(at.value));
    if (json_is_number(at.value))
        return field_fail(at, "expected %s, not %.15g", what, json_number_value(at.value));
    if (json_is_array(at.value))
        return field_fail(at, "expected %s, not a list of %zu", what, json_array_size(at.value));
    if (json_is_object(at.value))
        return field_fail(at, "expected %s, not an object", what);
    if (json_is_boolean(at.value))
        return field_fail(at, "expected %s, not %s", what,
                          json_is_true(at.value) ? "true" : "false");
    return field_fail(at, "expected %s, not null", what);
}

json_field field_get(json_field object, const char *key) {
    if (!json_is_object(object.value)) {
        if (object.value)
            expected(object, "an object in { }");
        object.value = NULL;
        return object;
    }
    json_t *value = json_object_get(object.value, key);
    return (json_field){object.file, json_is_null(value) ? NULL : value, object.value, key, 0};
}

json_field field_require(json_field object, const char *key) {
    json_field found = field_get(object, key);
    if (!found.value)
        field_fail(object, "\"%s\" is missing", key);
    return found;
}

size_t field_count(json_field array) {
    if (array.value && !json_is_array(array.value))
        expected(array, "a list in [ ]");
    return json_array_size(array.value);
}

json_field field_at(json_field array, size_t index) {
    document *document = array.file;
    if (document->lazy && !lazy_json_fetch(document->lazy, array.value, index) &&
        !document->failed) {
        // Only the whole text gives the line and column. If that parses, memory was the cause.
        failure_set(document->error, "%s: " OUT_OF_MEMORY, document->path);
        json_decref(parse_whole(document));
        document->failed = true;
    }
    return (json_field){array.file, json_array_get(array.value, index), array.value, NULL, index};
}

size_t field_index(json_field reference, const char *list_key) {
    json_field entries = field_get(document_root(reference.file), list_key);
    size_t index = field_whole(reference, SIZE_MAX, 0, UINT32_MAX);
    if (reference.value && index >= field_count(entries))
        field_fail(reference, "there is no %s[%zu]; the file has %zu", list_key, index,
                   field_count(entries));
    return index;
}

json_field field_follow(json_field reference, const char *list_key) {
    size_t index = field_index(reference, list_key);
    return field_at(field_get(document_root(reference.file), list_key), index);
}

double field_number(json_field at, double fallback, double low, double high) {
    double number = json_number_value(at.value);
    if (json_is_number(at.value) && number >= low && number <= high)
        return number;
    if (json_is_number(at.value))
        field_fail(at, "%.15g is out of range; it must be from %.15g to %.15g", number, low, high);
    else if (at.value)
        expected(at, "a number");
    return fallback;
}

size_t field_whole(json_field at, size_t fallback, size_t low, size_t high) {
    double number = field_number(at, -1, (double)low, (double)high);
    if (number < 0)
        return fallback;
    if (number == (double)(size_t)number)
        return (size_t)number;
    expected(at, "a whole number");
    return fallback;
}

bool field_flag(json_field at, bool fallback) {
    if (json_is_boolean(at.value))
        return json_is_true(at.value);
    if (at.value)
        expected(at, "true or false");
    return fallback;
}

const char *field_text(json_field at, const char *fallback) {
    if (json_is_string(at.value))
        return json_string_value(at.value);
    if (at.value)
        expected(at, "text in quotes");
    return fallback;
}

void field_numbers(json_field at, double *numbers, size_t count, double limit) {
    if (!at.value)
        return;
    if (json_array_size(at.value) != count) {
        char what[PHRASE_SIZE];
        snprintf(what, sizeof what, "a list of %zu numbers", count);
        expected(at, what);
        return;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = field_number(field_at(at, i), numbers[i], -limit, limit);
}

static void refuse_word(json_field at, const char *kind, const char *word,
                        const char *const *names) {
    const char *nearest = text_nearest(word, names);
    if (nearest) {
        field_fail(at, "unknown %s \"%.60s\"; did you mean \"%s\"?", kind, word, nearest);
        return;
    }
    char all[PHRASE_SIZE] = "";
    for (size_t used = 0; *names; names++, used = strlen(all))
        snprintf(all + used, sizeof all - used, "%s\"%s\"", used ? ", " : "", *names);
    field_fail(at, "unknown %s \"%.60s\"; the choices are %s", kind, word, all);
}

int field_choice(json_field at, const char *const *names, int fallback) {
    const char *text = field_text(at, NULL);
    if (!text)
        return fallback;
    for (int i = 0; names[i]; i++)
        if (strcasecmp(text, names[i]) == 0)
            return i;
    refuse_word(at, "value", text, names);
    return fallback;
}

bool document_is_note(const char *key) {
    return *key == '_' || *key == '$' || strncmp(key, "//", 2) == 0;
}

void field_allow_keys(json_field object, const char *const *names) {
    const char *key;
    json_t *value;
    json_object_foreach(object.value, key, value) {
        if (!document_is_note(key) && !text_is_among(key, names)) {
            refuse_word(object, "key", key, names);
            return;
        }
    }
}
