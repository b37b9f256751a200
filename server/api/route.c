#include "server/api/route.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILTERS "after, kind, user, object, since, until"

static const route ROUTES[] = {
    {"GET", "/api/openapi.json", .kind = ERRAND_SPECIFICATION},
    {"GET", "/api/scenes", .kind = ERRAND_SCENES},
    {"GET", "/api/rooms", ERRAND_ROOMS, .parameters = "after, limit"},
    {"GET", "/api/rooms/{room}", .kind = ERRAND_READ},
    {"PUT", "/api/rooms/{room}", ERRAND_CREATE, .keys = "scene"},
    {"POST", "/api/rooms/{room}/reset", ERRAND_COMMAND, ACTION_RESET, .keys = "users"},
    {"POST", "/api/rooms/{room}/objects", ERRAND_COMMAND, ACTION_SPAWN,
     .keys = "like, name, position, rotation, falls"},
    {"PATCH", "/api/rooms/{room}/objects/{id}", ERRAND_COMMAND, ACTION_MOVE,
     .keys = "position, rotation, falls, value, locked"},
    {"DELETE", "/api/rooms/{room}/objects/{id}", ERRAND_COMMAND, .action = ACTION_REMOVE},
    {"PATCH", "/api/rooms/{room}/users/{id}", ERRAND_COMMAND, ACTION_MOVE_USER,
     .keys = "position, yaw"},
    {"DELETE", "/api/rooms/{room}/users/{id}", ERRAND_COMMAND, .action = ACTION_REMOVE_USER},
    {"GET", "/api/rooms/{room}/events", ERRAND_EVENTS, .parameters = FILTERS ", limit"},
    {"GET", "/api/rooms/{room}/events.csv", ERRAND_EXPORT, .parameters = FILTERS},
};

// Where the path has its {room} and its {id}, or NULL.
typedef struct {
    const char *room, *id;
} segments;

bool route_is_api(const char *path) {
    return strcmp(path, "/api") == 0 || strncmp(path, "/api/", strlen("/api/")) == 0;
}

static bool fits(const char *pattern, const char *path, segments *found) {
    while (*pattern && *path) {
        if (*pattern == '{') {
            *(pattern[1] == 'r' ? &found->room : &found->id) = path;
            pattern += strcspn(pattern, "/");
            path += strcspn(path, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*pattern && !*path;
}

static bool read_segments(segments given, route_match *match, plain_fault *fault) {
    if (given.room) {
        size_t length = strcspn(given.room, "/");
        if (length < sizeof match->room)
            memcpy(match->room, given.room, length);
        if (!names_valid_room(match->room)) {
            *match->room = '\0';
            return fault_set(fault, ERROR_BAD_ROOM, "a room's name is " NAMES_ROOM_RULE);
        }
    }
    if (!given.id)
        return true;
    unsigned long long id = strtoull(given.id, NULL, 10);
    match->id = (uint32_t)id;
    return (strspn(given.id, "0123456789") == strcspn(given.id, "/") && id <= UINT32_MAX) ||
           fault_set(fault, ERROR_INVALID, "the id in the path must be a whole number up to %u",
                     UINT32_MAX);
}

bool route_find(const char *method, const char *path, route_match *match, plain_fault *fault) {
    segments given = {0};
    for (const route *each = ROUTES; each < ROUTES + sizeof ROUTES / sizeof *ROUTES; each++) {
        segments parts = {0};
        if (!fits(each->path, path, &parts))
            continue;
        given = parts;
        size_t used = strlen(match->methods);
        snprintf(match->methods + used, sizeof match->methods - used, used ? ", %s" : "%s",
                 each->method);
        match->found = strcmp(each->method, method) == 0 ? each : match->found;
    }
    if (!*match->methods)
        return fault_set(fault, ERROR_NOT_FOUND,
                         "the API has no such path; /api/openapi.json describes those that it has");
    if (!match->found)
        return fault_set(fault, ERROR_BAD_METHOD, "this path takes only %s", match->methods);
    return read_segments(given, match, fault);
}

bool route_takes(const char *names, const char *name) {
    while (names && *names) {
        size_t length = strcspn(names, ",");
        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return true;
        names += length + strspn(names + length, ", ");
    }
    return false;
}
