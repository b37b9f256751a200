// The calls of scenes.lua, which keeps a cluster's uploads. Each connects if need be, and waits.
// After a failure the connection has the cause.
#pragma once

#include "server/storage/redis/connection.h"
#include "server/storage/served_scene.h"
#include "server/storage/uploads/upload_folder.h"

#define REDIS_SCENES_CONNECTION(address)                                                           \
    ((redis_connection){.url = (address), .file = "scenes.lua"})

typedef struct {
    char name[UPLOAD_MAX_NAME + 1];
    scene_version version;
} redis_scene;

typedef struct {
    char epoch[32];         // It changes only if Redis loses its data. Empty before any upload.
    list committed, staged; // Of redis_scene.
} redis_scene_list;

// The caller frees the two lists, whether or not it succeeds.
bool redis_list_scenes(redis_connection *redis, redis_scene_list *found);

// Appends the GLB to a scratch file.
bool redis_read_scene(redis_connection *redis, const redis_scene *scene, int scratch);

typedef enum {
    REDIS_SCENE_FAILED,
    REDIS_SCENE_DONE,
    REDIS_SCENE_REPLACED,
    REDIS_SCENE_EXISTS,
    REDIS_SCENE_FULL,
} redis_scene_outcome;

// An upload is written, may be staged, and then is committed or abandoned.
redis_scene_outcome redis_write_scene(redis_connection *redis, const redis_scene *scene,
                                      byte_span glb);
bool redis_stage_scene(redis_connection *redis, const redis_scene *scene);
redis_scene_outcome redis_commit_scene(redis_connection *redis, const redis_scene *scene,
                                       size_t size, bool only_new);
void redis_abandon_scene(redis_connection *redis, const redis_scene *scene);

// Writes and commits it, unless its name is taken.
redis_scene_outcome redis_add_scene(redis_connection *redis, const char *name, byte_span glb);

bool redis_delete_scene(redis_connection *redis, const char *name);

// Says that this node bakes for up to so many seconds more; 0 when it has finished.
void redis_note_baking(redis_connection *redis, unsigned seconds);
bool redis_any_baking(redis_connection *redis);
