#include "server/storage/redis/scenes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "server/runtime/files.h"
#include "server/runtime/memory.h"

// Redis is never busy with one for long, so the rooms' leases are renewed in between.
enum { PIECE_BYTES = 1 << 20 };

static bool begin(redis_connection *redis, const char *function, const char *first) {
    if (!redis_connect(redis))
        return false;
    redis_begin_call(redis, function);
    redis_add_text(redis, first);
    return true;
}

static bool begin_about(redis_connection *redis, const char *function, const redis_scene *scene) {
    if (!begin(redis, function, scene->name))
        return false;
    redis_add_text(redis, scene->version.text);
    return true;
}

static redis_scene_outcome ask(redis_connection *redis) {
    static const char *const WORDS[] = {[REDIS_SCENE_DONE] = "done",
                                        [REDIS_SCENE_REPLACED] = "replaced",
                                        [REDIS_SCENE_EXISTS] = "exists",
                                        [REDIS_SCENE_FULL] = "full"};
    redisReply *reply = redis_ask(redis);
    redis_scene_outcome outcome = reply ? REDIS_SCENE_FULL : REDIS_SCENE_FAILED;
    while (outcome && strcmp(redis_text(reply, 0), WORDS[outcome]) != 0)
        outcome--;
    freeReplyObject(reply);
    if (outcome == REDIS_SCENE_FULL)
        failure_set(&redis->cause, "the upload would take Redis past three quarters of its "
                                   "maxmemory, and the rest is kept for rooms");
    return outcome;
}

// ---- Reading

static void add_scenes(const redisReply *pairs, list *scenes) {
    for (size_t i = 0; i < pairs->elements; i += 2) {
        if (!upload_name_is_valid(redis_text(pairs, i)))
            continue;
        redis_scene *scene = memory_add(scenes);
        snprintf(scene->name, sizeof scene->name, "%s", redis_text(pairs, i));
        scene->version = scene_version_read(redis_text(pairs, i + 1));
    }
}

bool redis_list_scenes(redis_connection *redis, redis_scene_list *found) {
    *found = (redis_scene_list){"", LIST_OF(redis_scene), LIST_OF(redis_scene)};
    redisReply *reply = begin(redis, "list", "") ? redis_ask(redis) : NULL;
    if (!reply)
        return false;
    snprintf(found->epoch, sizeof found->epoch, "%s", redis_text(reply, 0));
    add_scenes(redis_part(reply, 1), &found->committed);
    add_scenes(redis_part(reply, 2), &found->staged);
    freeReplyObject(reply);
    return true;
}

bool redis_read_scene(redis_connection *redis, const redis_scene *scene, int scratch) {
    bool read = true;
    for (int64_t index = 0, count = 1; read && index < count; index++) {
        if (!begin(redis, "read", scene->version.text))
            return false;
        redis_add_number(redis, index);
        redisReply *reply = redis_ask(redis);
        if (!reply)
            return false;
        byte_buffer piece = redis_bytes(reply, 0);
        count = redis_part(reply, 1)->integer;
        read = files_write(scratch, piece.bytes, piece.size) ||
               failure_set(&redis->cause, "cannot keep a copy of it: %s", strerror(errno));
        freeReplyObject(reply);
    }
    return read;
}

// ---- Writing

redis_scene_outcome redis_write_scene(redis_connection *redis, const redis_scene *scene,
                                      byte_span glb) {
    redis_scene_outcome outcome = REDIS_SCENE_DONE;
    for (size_t at = 0; at < glb.size && outcome == REDIS_SCENE_DONE; at += PIECE_BYTES) {
        if (!begin(redis, "write", scene->version.text))
            return REDIS_SCENE_FAILED;
        size_t left = glb.size - at;
        redis_add_number(redis, (int64_t)(at / PIECE_BYTES));
        redis_add_number(redis, (int64_t)left);
        redis_add_bytes(redis, glb.bytes + at, left < PIECE_BYTES ? left : PIECE_BYTES);
        outcome = ask(redis);
    }
    files_page_out(glb);
    return outcome;
}

bool redis_stage_scene(redis_connection *redis, const redis_scene *scene) {
    return begin_about(redis, "stage", scene) && ask(redis);
}

redis_scene_outcome redis_commit_scene(redis_connection *redis, const redis_scene *scene,
                                       size_t size, bool only_new) {
    if (!begin_about(redis, "commit", scene))
        return REDIS_SCENE_FAILED;
    redis_add_number(redis, (int64_t)((size + PIECE_BYTES - 1) / PIECE_BYTES));
    redis_add_number(redis, only_new);
    return ask(redis);
}

void redis_abandon_scene(redis_connection *redis, const redis_scene *scene) {
    failure cause = redis->cause;
    if (begin_about(redis, "abandon", scene))
        ask(redis);
    redis->cause = cause;
}

redis_scene_outcome redis_add_scene(redis_connection *redis, const char *name, byte_span glb) {
    redis_scene scene = {.version = scene_version_of_upload(name, glb)};
    snprintf(scene.name, sizeof scene.name, "%s", name);
    redis_scene_outcome outcome = redis_write_scene(redis, &scene, glb);
    if (outcome == REDIS_SCENE_DONE)
        outcome = redis_commit_scene(redis, &scene, glb.size, true);
    if (outcome == REDIS_SCENE_EXISTS || outcome == REDIS_SCENE_FULL)
        redis_abandon_scene(redis, &scene);
    return outcome;
}

bool redis_delete_scene(redis_connection *redis, const char *name) {
    return begin(redis, "delete", name) && ask(redis);
}

// ---- Nodes that are baking

void redis_note_baking(redis_connection *redis, unsigned seconds) {
    if (!*redis->node_id)
        secret_random(redis->node_id, sizeof redis->node_id - 1);
    if (!begin(redis, "baking", redis->node_id))
        return;
    redis_add_number(redis, seconds);
    ask(redis);
}

bool redis_any_baking(redis_connection *redis) {
    redisReply *reply = begin(redis, "baking", "") ? redis_ask(redis) : NULL;
    bool any = reply && redis_part(reply, 1)->integer > 0;
    freeReplyObject(reply);
    return any;
}
