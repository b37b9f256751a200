#include "scene/import/path.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool path_is_hidden(const char *path) {
    return *path == '.' || strstr(path, "/.");
}

size_t path_shared_folder(const char *a, const char *b) {
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        shared = a[i] == '/' ? i : shared;
    return shared;
}

static void turn_backslashes(char *name) {
    while ((name = strchr(name, '\\')))
        *name = '/';
}

// Drops "." and empty steps, and with `fold` each ".." together with the step before it. Returns
// false if a ".." has no step before it.
static bool tidy(char *path, bool fold) {
    char *start = path + (*path == '/');
    char *end = start;
    for (const char *step = start; *step; step += strspn(step, "/")) {
        size_t length = strcspn(step, "/");
        if (fold && length == 2 && strncmp(step, "..", 2) == 0) {
            if (end == start)
                return false;
            char *slash = memrchr(start, '/', end - start);
            end = slash ? slash : start;
        } else if (length > 1 || (length == 1 && *step != '.')) {
            if (end > start)
                *end++ = '/';
            memmove(end, step, length);
            end += length;
        }
        step += length;
    }
    *end = '\0';
    return true;
}

char *path_beside(const char *from, const char *name) {
    int folder = *name == '/' || *name == '\\' ? 0 : (int)(basename(from) - from);
    char *path;
    if (asprintf(&path, "%.*s%s", folder, from, name) < 0)
        return NULL;
    turn_backslashes(path + folder);
    // ".." is left to the system, which knows where a linked folder really is.
    tidy(path, false);
    return path;
}

const char *path_without_disk(const char *name) {
    size_t scheme = 0;
    while (isalpha((unsigned char)name[scheme]))
        scheme++;
    bool has_scheme = scheme > 0 && name[scheme] == ':';
    size_t slashes = strspn(name + (has_scheme ? scheme + 1 : 0), "/\\");
    bool local = has_scheme && (scheme == 1 || strncasecmp(name, "file:", 5) == 0);
    if (slashes == 0 || (slashes > 1 && !local))
        return name;
    const char *backslash = strrchr(basename(name), '\\');
    return backslash ? backslash + 1 : basename(name);
}

bool path_confine(char *name) {
    turn_backslashes(name);
    size_t scheme = 0;
    while (isalpha((unsigned char)name[scheme]))
        scheme++;
    bool url_or_drive = scheme > 0 && strncmp(name + scheme, ":/", 2) == 0;
    return *name != '/' && !url_or_drive && tidy(name, true);
}
