#include "server/http/api/route.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILTERS "after, kind, user, person, subject, object, object_name, since, until"

static const route ROUTES[] = {
    {"GET", "/api/openapi.json", .handler = api_get_specification},
    {"GET", "/api/scenes", api_list_scenes, .parameters = "room", .callers = FOR_ANY_ROLE},
    {"PUT", "/api/scenes/{scene}", api_put_scene, .parameters = "dry_run, map", .takes_file = true,
     .callers = FOR_INSTRUCTORS_OF_ALL},
    {"DELETE", "/api/scenes/{scene}", api_delete_scene, .callers = FOR_INSTRUCTORS_OF_ALL},
    {"GET", "/api/rooms", api_list_rooms, .parameters = "after, limit"},
    {"GET", "/api/rooms/{room}", .handler = api_get_room},
    {"PUT", "/api/rooms/{room}", api_create_room, .keys = "scene"},
    {"PATCH", "/api/rooms/{room}", api_update_room, .keys = "scene"},
    {"DELETE", "/api/rooms/{room}", .handler = api_delete_room},
    {"POST", "/api/rooms/{room}/reset", api_reset_room, .keys = "users"},
    {"PATCH", "/api/rooms/{room}/layers", api_switch_layer, .keys = "name, on"},
    {"POST", "/api/rooms/{room}/objects", api_spawn_object,
     .keys = "like, name, position, rotation, falls"},
    {"PATCH", "/api/rooms/{room}/objects/{id}", api_update_object,
     .keys = "position, rotation, falls, value, locked"},
    {"DELETE", "/api/rooms/{room}/objects/{id}", .handler = api_remove_object},
    {"PATCH", "/api/rooms/{room}/users/{id}", api_move_user, .keys = "position, yaw"},
    {"DELETE", "/api/rooms/{room}/users/{id}", .handler = api_remove_user},
    {"GET", "/api/rooms/{room}/events", api_list_events, .parameters = FILTERS ", limit"},
    {"GET", "/api/rooms/{room}/events/names", api_list_event_names, .parameters = "after"},
    {"GET", "/api/rooms/{room}/events.csv", api_export_events, .parameters = FILTERS},
    {"GET", "/api/rooms/{room}/recordings", api_list_recordings, .parameters = "after, limit",
     .reads_files = true},
    {"POST", "/api/rooms/{room}/recordings", .handler = api_start_recording},
    {"POST", "/api/rooms/{room}/recordings/{recording}/stop", .handler = api_stop_recording},
    {"GET", "/api/rooms/{room}/recordings/{recording}", .handler = api_get_recording,
     .reads_files = true},
    {"DELETE", "/api/rooms/{room}/recordings/{recording}", .handler = api_delete_recording,
     .reads_files = true},
    {"GET", "/api/rooms/{room}/recordings/{recording}/events", api_get_recorded_events,
     .parameters = "from", .reads_files = true},
    {"GET", "/api/rooms/{room}/recordings/{recording}/chunks/{offset}",
     .handler = api_get_recording_chunk, .reads_files = true},
    {"GET", "/api/rooms/{room}/recordings/{recording}/file", .handler = api_download_recording,
     .reads_files = true},
};

// Where the path has each of these, or NULL.
typedef struct {
    const char *room, *scene, *id, *recording, *offset;
} segments;

static const char **segment_for(const char *pattern, segments *found) {
    if (strncmp(pattern, "{room}", strlen("{room}")) == 0)
        return &found->room;
    if (pattern[1] == 's')
        return &found->scene;
    return pattern[1] == 'i' ? &found->id : pattern[1] == 'o' ? &found->offset : &found->recording;
}

static bool fits(const char *pattern, const char *path, segments *found) {
    while (*pattern && *path) {
        if (*pattern == '{') {
            *segment_for(pattern, found) = path;
            pattern += strcspn(pattern, "/");
            path += strcspn(path, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*pattern && !*path;
}

static bool read_room(const char *given, route_match *match, plain_fault *fault) {
    size_t length = strcspn(given, "/");
    if (length < sizeof match->path.room)
        memcpy(match->path.room, given, length);
    if (names_valid_room(match->path.room))
        return true;
    *match->path.room = '\0';
    return fault_set(fault, ERROR_BAD_ROOM, "a room's name is " NAMES_ROOM_RULE);
}

static bool read_recording(const char *given, route_match *match, plain_fault *fault) {
    match->path.recording = recording_id_read(given);
    return (*match->path.recording.text && strcspn(given, "/") == RECORDING_ID_LENGTH) ||
           fault_set(fault, ERROR_UNKNOWN_RECORDING,
                     "no recording has such an id; they look like 20260302-091407246-9f3a61c2");
}

static bool read_number(const char *given, const char *name, uint64_t most, uint64_t *out,
                        plain_fault *fault) {
    *out = strtoull(given, NULL, 10);
    return (strspn(given, "0123456789") == strcspn(given, "/") && *out <= most) ||
           fault_set(fault, ERROR_INVALID, "the %s in the path must be a whole number up to %llu",
                     name, (unsigned long long)most);
}

static bool read_segments(segments given, route_match *match, plain_fault *fault) {
    if (given.scene && strlen(given.scene) < sizeof match->path.scene)
        memcpy(match->path.scene, given.scene, strlen(given.scene));
    uint64_t id = 0;
    bool read = (!given.room || read_room(given.room, match, fault)) &&
                (!given.id || read_number(given.id, "id", UINT32_MAX, &id, fault)) &&
                (!given.recording || read_recording(given.recording, match, fault)) &&
                (!given.offset ||
                 read_number(given.offset, "offset", PROTO_MAX_TICK, &match->path.offset, fault));
    match->path.id = (uint32_t)id;
    return read;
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
