// The API's handlers, a file for each resource. route.c says which path leads to which.
//
// A handler runs on a worker, from top to bottom: it reads its arguments, waits for the room or the
// storage, and writes the answer. While it waits, other handlers run.
#pragma once

#include <jansson.h>

#include "proto/plain/reader.h"
#include "server/http/request.h"
#include "server/http/response.h"
#include "server/recording/file_writer.h"
#include "server/room/room_calls.h"
#include "server/storage/uploads/uploads.h"

// The segments of a path that vary.
typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char scene[SCENE_MAX_NAME_BYTES + 1]; // Not checked. Empty if it is too long.
    uint32_t id;
    recording_id recording;
    uint64_t offset;
} api_path;

// From the token. With no secret, anyone is a nameless instructor of every room.
typedef struct {
    char subject[PROTO_MAX_NAME + 1];
    char only_room[PROTO_MAX_ROOM_NAME + 1]; // Empty for a token that is for any.
    bool is_instructor;
} api_caller;

// Its query and its body have no names but those that its route allows.
typedef struct {
    const room_threads *rooms;
    file_writer *recordings; // NULL if the server has no --data.
    worker *replay_worker;   // The one that reads their files.
    uploads *uploads;        // NULL if the server has nowhere to keep them.
    const http_request *http;
    api_path path;
    api_caller caller;
    byte_buffer query; // See arguments.h.
    map_reader body;
    plain_decoder *decoder; // Of the body. Once that has been read, it serves for anything else.
} api_request;

typedef void api_handler(const api_request *request, http_response *response);

// scenes.c
api_handler api_get_specification, api_list_scenes, api_put_scene, api_delete_scene;

// rooms.c
api_handler api_list_rooms, api_get_room, api_create_room, api_update_room, api_delete_room,
    api_reset_room, api_switch_layer;

// The rooms on a scene that have orphans on this version of it, or would have, each with those.
json_t *api_scene_orphans(const api_request *request, const served_scene *served);

// objects.c
api_handler api_spawn_object, api_update_object, api_remove_object;

// users.c
api_handler api_move_user, api_remove_user;

// events.c
api_handler api_list_events, api_list_event_names, api_export_events;

// recordings.c
api_handler api_list_recordings, api_start_recording, api_stop_recording, api_delete_recording,
    api_get_recording, api_get_recorded_events, api_get_recording_chunk, api_download_recording;
