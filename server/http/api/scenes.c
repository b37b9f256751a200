// /api/scenes, and the API's own description.

#include <errno.h>

#include "base/embedded.h"
#include "server/http/api/arguments.h"
#include "server/http/api/to_json.h"
#include "server/runtime/files.h"
#include "server/runtime/log.h"

extern const embedded_file embedded_openapi[]; // docs/openapi.json, by server/rules.mk.

void api_get_specification(const api_request *request, http_response *response) {
    (void)request;
    if (embedded_openapi->path)
        buffer_append(&response->body, embedded_openapi->bytes, embedded_openapi->size);
    else
        fault_set(&response->fault, ERROR_NOT_FOUND,
                  "this server was built without docs/openapi.json");
}

static void set_picture(json_t *map, const catalog *scenes, const served_scene *served) {
    char *url = served_scene_url(&scenes->options, served->name, served->version, CATALOG_PICTURE);
    json_object_set_new(map, "picture", json_string(url));
    free(url);
}

// ---- The list

// The room that `?room` or the token names, if any. Its scene is NULL unless it exists.
static bool find_room(const api_request *request, listed_room *room, plain_fault *fault) {
    const char *own = request->caller.only_room, *given = query_text(request, "room");
    *room = (listed_room){0};
    if (given && !names_valid_room(given))
        return fault_set(fault, ERROR_BAD_ROOM, "a room's name is " NAMES_ROOM_RULE);
    if (given && *own && strcmp(given, own) != 0)
        return fault_set(fault, ERROR_WRONG_ROOM, "the token is for another room");
    if (!given && !*own)
        return true;
    list rooms = LIST_OF(listed_room);
    bool listed = rooms_list(request->rooms, "", given ? given : own, 1, &rooms, fault);
    if (rooms.count)
        *room = *(listed_room *)rooms.items;
    list_free(&rooms);
    return listed;
}

// `only` is a scene's name, or NULL for all.
static json_t *list_scenes(const catalog *scenes, const char *only, bool with_unloadable) {
    json_t *loaded = json_array(), *unloadable = with_unloadable ? json_array() : NULL;
    list names = catalog_names(scenes);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = list_string(&names, i);
        const served_scene *served =
            !only || strcmp(name, only) == 0 ? catalog_acquire(scenes, name) : NULL;
        if (served) {
            json_t *entry = scene_to_json(served);
            set_picture(entry, scenes, served);
            json_array_append_new(loaded, entry);
        }
        served_scene_release(served);
        scene_source source = catalog_source(scenes, name);
        if (unloadable && *source.unloadable.message)
            json_array_append_new(unloadable, unloadable_to_json(name, source.unloadable.message));
    }
    list_free(&names);
    return json_pack("{so so*}", "scenes", loaded, "unloadable", unloadable);
}

void api_list_scenes(const api_request *request, http_response *response) {
    listed_room room;
    if (!find_room(request, &room, &response->fault))
        return;
    const api_caller *caller = &request->caller;
    bool may_upload = caller->is_instructor && !*caller->only_room;
    // A guest of a room that exists can create none, and has no business with the other scenes.
    bool is_guest = !caller->is_instructor && *caller->only_room;
    json_t *answer = list_scenes(request->rooms->scenes, is_guest ? room.scene : NULL, may_upload);
    error_code refusal = !may_upload         ? ERROR_FORBIDDEN
                         : !request->uploads ? ERROR_NO_STORAGE
                                             : ERROR_NONE;
    json_object_set_new(
        answer, "upload",
        json_pack("{sI ss*}", "max_bytes",
                  (json_int_t)(request->uploads ? uploads_most_bytes(request->uploads) : 0),
                  "refusal", refusal ? names_error(refusal, NULL).code : NULL));
    if (room.scene)
        json_object_set_new(answer, "room",
                            json_pack("{ss ss}", "name", room.name, "scene", room.scene));
    json_write_answer(answer, &response->body);
}

// ---- Uploading

static bool read_upload(const api_request *request, upload *upload, plain_fault *fault) {
    if (!query_switch(request, "dry_run", &upload->dry_run, fault) ||
        !query_switch(request, "map", &upload->map, fault))
        return false;
    if (!upload_name_is_valid(upload->name))
        return fault_set(fault, ERROR_INVALID, "a scene's name is " UPLOAD_NAME_RULE);
    if (!request->uploads)
        return fault_set(fault, ERROR_NO_STORAGE,
                         "this server has nowhere to keep a scene; start it with --data DIR");
    upload->only_new = strcmp(request->http->headers[HEADER_IF_NONE_MATCH], "*") == 0;
    return !upload->only_new || !catalog_name(request->rooms->scenes, upload->name) ||
           fault_set(fault, ERROR_SCENE_EXISTS, UPLOADS_EXISTS, upload->name);
}

static bool receive_file(http_response *response, int file) {
    const byte_buffer *piece;
    while ((piece = response->receive(response)) && piece->size)
        if (!files_write(file, piece->bytes, piece->size))
            return fault_set(&response->fault, ERROR_STORAGE, "the server cannot keep the file: %s",
                             strerror(errno));
    return piece || fault_set(&response->fault, ERROR_MALFORMED, "the upload was cut short");
}

static void answer_upload(const api_request *request, const upload *upload,
                          http_response *response) {
    const bake_result *baked = &upload->baked;
    json_t *answer = json_loadb((const char *)baked->report.bytes, baked->report.size, 0, NULL);
    memory_require(answer);
    json_object_set_new(answer, "version", json_string(upload->served->version));
    json_object_set_new(answer, "replaces", json_boolean(upload->replaces));
    if (upload->map)
        json_object_set_new(answer, "map",
                            json_stringn((const char *)baked->map.bytes, baked->map.size));
    if (!upload->dry_run) {
        set_picture(answer, request->rooms->scenes, upload->served);
        LOG(LOG_INFO, "scene_uploaded", log_text("scene", upload->name),
            log_text("version", upload->served->version),
            log_text("subject", request->caller.subject));
    }
    json_object_set_new(answer, "rooms", api_scene_orphans(request, upload->served));
    response->created = !upload->dry_run && !upload->replaces;
    json_write_answer(answer, &response->body);
}

void api_put_scene(const api_request *request, http_response *response) {
    upload upload = {.name = request->path.scene, .abandoned = &response->abandoned};
    uint64_t size = request->http->length;
    if (!read_upload(request, &upload, &response->fault))
        return;
    upload.glb = uploads_begin(request->uploads, size, &response->fault);
    if (upload.glb < 0)
        return;
    bool received = receive_file(response, upload.glb);
    bool done = received && uploads_put(request->uploads, &upload);
    uploads_end(request->uploads, upload.glb, size);
    if (done)
        answer_upload(request, &upload, response);
    else if (received)
        http_set_long_fault(response, upload.baked.code, upload.baked.error.message);
    served_scene_release(upload.served);
    baker_free_result(&upload.baked);
}

// ---- Deleting

// Returns the names of the rooms on the scene, unless someone is in one of them.
static json_t *check_unused(const api_request *request, const char *scene, plain_fault *fault) {
    list rooms = LIST_OF(listed_room);
    json_t *names = json_array();
    byte_buffer in_use = {0};
    rooms_list(request->rooms, "", "", LIMIT_STORED_ROOMS, &rooms, fault);
    for (size_t i = 0; i < rooms.count; i++) {
        const listed_room *room = (listed_room *)rooms.items + i;
        if (strcmp(room->scene, scene) != 0)
            continue;
        json_array_append_new(names, json_string(room->name));
        if (room->users)
            memory_print(&in_use, "%s%s", in_use.size ? ", " : "", room->name);
    }
    if (in_use.size)
        fault_set(fault, ERROR_SCENE_IN_USE,
                  "people are in rooms on this scene; first give those another scene, or delete "
                  "them: %.*s",
                  (int)in_use.size, (const char *)in_use.bytes);
    buffer_free(&in_use);
    list_free(&rooms);
    return names;
}

void api_delete_scene(const api_request *request, http_response *response) {
    const char *name = request->path.scene;
    plain_fault *fault = &response->fault;
    scene_source source = *name ? catalog_source(request->rooms->scenes, name) : (scene_source){0};
    if (!source.uploaded && source.original) {
        fault_set(fault, ERROR_NOT_UPLOADED,
                  "the server was started with this scene, and only an upload can be deleted");
        return;
    }
    if (!source.uploaded) {
        fault_set(fault, ERROR_NOT_FOUND, "this server has no scene named \"%s\"", name);
        return;
    }
    // The rooms on an upload that had replaced another scene change back to that.
    json_t *rooms = source.original ? NULL : check_unused(request, name, fault);
    if (!fault->code && uploads_delete(request->uploads, name, fault)) {
        LOG(LOG_INFO, "scene_deleted", log_text("scene", name),
            log_number("rooms", (double)json_array_size(rooms)),
            log_text("subject", request->caller.subject));
        if (json_array_size(rooms))
            json_write_answer(json_pack("{sO}", "rooms", rooms), &response->body);
    }
    json_decref(rooms);
}
