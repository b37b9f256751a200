#include "server/storage/uploads/cluster.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/files.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A failure may have been this node's alone, as when it was too busy to bake in time. Trying again
// takes a small part of its time.
#define RETRY_SECONDS 30.0
#define RETRY_SPACING 10.0

enum { WAIT_MICROSECONDS = 20000 };

// ---- Loading

typedef struct {
    scene_version version;
    double retry_at;
    failure error;
} failed_load;

static failed_load *find_failure(const cluster_follower *follower, scene_version version) {
    failed_load *all = follower->failures.items;
    for (size_t i = 0; i < follower->failures.count; i++)
        if (strcmp(all[i].version.text, version.text) == 0)
            return &all[i];
    return NULL;
}

static bool has_version(const list *scenes, scene_version version) {
    const redis_scene *all = scenes->items;
    for (size_t i = 0; i < scenes->count; i++)
        if (strcmp(all[i].version.text, version.text) == 0)
            return true;
    return false;
}

// One that has gone from Redis may have failed for that very reason.
static void forget_old_failures(cluster_follower *follower, const redis_scene_list *found) {
    failed_load *all = follower->failures.items;
    for (size_t i = follower->failures.count; i-- > 0;)
        if (clock_now() >= all[i].retry_at || !(has_version(&found->committed, all[i].version) ||
                                                has_version(&found->staged, all[i].version)))
            all[i] = all[--follower->failures.count];
}

static bool is_intact(const redis_scene *scene, int scratch, failure *error) {
    byte_span glb;
    if (!files_map(scratch, &glb))
        return failure_set(error, "cannot keep a copy of it: %s", strerror(errno));
    scene_version found = scene_version_of_upload(scene->name, glb);
    files_unmap(&glb);
    return strcmp(found.text, scene->version.text) == 0 ||
           failure_set(error, "its copy in Redis is damaged");
}

// Returns a reference. If not, there is a failure for it, unless Redis did not answer.
static const served_scene *load(cluster_follower *follower, const redis_scene *scene) {
    const upload_options *options = follower->options;
    const served_scene *served = catalog_acquire_version(options->scenes, scene->version.text);
    if (served || find_failure(follower, scene->version) || options->stopping)
        return served;
    double began = clock_now();
    redis_note_baking(&follower->redis, options->bake_seconds);
    int scratch = files_open_scratch(options->scenes->options.scratch);
    failure error = {""};
    if (!redis_read_scene(&follower->redis, scene, scratch))
        error = follower->redis.context ? follower->redis.cause : error;
    else if (is_intact(scene, scratch, &error))
        served = upload_load(options, scene->name, scratch, &error);
    if (scratch >= 0)
        close(scratch);
    redis_note_baking(&follower->redis, 0);
    double now = clock_now();
    follower->failures.size = sizeof(failed_load);
    if (*error.message)
        *(failed_load *)memory_add(&follower->failures) = (failed_load){
            scene->version, now + fmax(RETRY_SECONDS, RETRY_SPACING * (now - began)), error};
    return served;
}

// ---- Following

static void follow_committed(cluster_follower *follower, const redis_scene *scene) {
    const upload_options *options = follower->options;
    const served_scene *served = load(follower, scene);
    const failed_load *failed = served ? NULL : find_failure(follower, scene->version);
    if (served)
        upload_select(options, served);
    else if (failed && strcmp(catalog_source(options->scenes, scene->name).unloadable.message,
                              failed->error.message) != 0)
        upload_note_unloadable(options, scene->name, &failed->error);
    served_scene_release(served);
}

static void release_all(list *versions) {
    for (size_t i = 0; i < versions->count; i++)
        served_scene_release(((const served_scene **)versions->items)[i]);
    list_free(versions);
}

static void follow_staged(cluster_follower *follower, const list *staged) {
    list held = LIST_OF(const served_scene *);
    for (size_t i = 0; i < staged->count; i++)
        *(const served_scene **)memory_add(&held) =
            load(follower, (redis_scene *)staged->items + i);
    release_all(&follower->staged);
    follower->staged = held;
}

// The names of this node's uploads that Redis does not have, for list_free.
static list find_missing(const catalog *scenes, const list *committed) {
    list names = catalog_names(scenes);
    const redis_scene *all = committed->items;
    size_t kept = 0;
    for (size_t i = 0; i < names.count; i++) {
        char *name = list_string(&names, i);
        size_t at = 0;
        while (at < committed->count && strcmp(all[at].name, name) != 0)
            at++;
        if (at == committed->count && catalog_source(scenes, name).uploaded)
            ((char **)names.items)[kept++] = name;
    }
    names.count = kept;
    return names;
}

static bool restore(cluster_follower *follower, const list *missing) {
    bool restored = true;
    for (size_t i = 0; i < missing->count; i++) {
        const char *name = list_string(missing, i);
        const served_scene *served = catalog_acquire(follower->options->scenes, name);
        if (served && served->uploaded) {
            redis_scene_outcome outcome = redis_add_scene(&follower->redis, name, served->mapped);
            bool failed = outcome == REDIS_SCENE_FAILED || outcome == REDIS_SCENE_FULL;
            LOG(LOG_WARNING, "scene_rewritten", log_text("scene", name),
                log_text("message", failed ? follower->redis.cause.message : NULL));
            restored &= !failed;
        }
        served_scene_release(served);
    }
    return restored;
}

// An upload that Redis lacks has been deleted, unless Redis has lost its data.
static void follow_missing(cluster_follower *follower, const redis_scene_list *found) {
    list missing = find_missing(follower->options->scenes, &found->committed);
    if (!*follower->epoch || strcmp(follower->epoch, found->epoch) == 0) {
        memcpy(follower->epoch, found->epoch, sizeof follower->epoch);
        for (size_t i = 0; i < missing.count; i++)
            catalog_drop_upload(follower->options->scenes, list_string(&missing, i));
    } else if (clock_now() >= follower->next_restore) {
        if (restore(follower, &missing))
            *follower->epoch = '\0';
        else
            follower->next_restore = clock_now() + RETRY_SECONDS;
    }
    list_free(&missing);
}

void cluster_follow(cluster_follower *follower) {
    redis_scene_list found;
    if (redis_list_scenes(&follower->redis, &found)) {
        forget_old_failures(follower, &found);
        follow_missing(follower, &found);
        for (size_t i = 0; i < found.committed.count; i++)
            follow_committed(follower, (redis_scene *)found.committed.items + i);
        follow_staged(follower, &found.staged);
    }
    list_free(&found.committed);
    list_free(&found.staged);
}

void cluster_follower_free(cluster_follower *follower) {
    release_all(&follower->staged);
    list_free(&follower->failures);
    redis_close(&follower->redis);
}

// ---- Publishing

void cluster_await_polls(void) {
    usleep((useconds_t)(2 * CLUSTER_POLL_SECONDS * 1e6));
}

static redis_scene_outcome stage_and_commit(redis_connection *redis, const redis_scene *scene,
                                            size_t size, bool only_new, double patience,
                                            const atomic_bool *abandoned) {
    if (!redis_stage_scene(redis, scene))
        return REDIS_SCENE_FAILED;
    cluster_await_polls();
    for (double end = clock_now() + patience;
         !*abandoned && clock_now() < end && redis_any_baking(redis);)
        usleep(WAIT_MICROSECONDS);
    return *abandoned ? REDIS_SCENE_FAILED : redis_commit_scene(redis, scene, size, only_new);
}

redis_scene_outcome cluster_publish(redis_connection *redis, const served_scene *served,
                                    bool only_new, double patience, const atomic_bool *abandoned) {
    redis_scene scene = {.version = scene_version_read(served->version)};
    snprintf(scene.name, sizeof scene.name, "%s", served->name);
    redis_scene_outcome outcome = redis_write_scene(redis, &scene, served->mapped);
    if (outcome == REDIS_SCENE_DONE)
        outcome =
            stage_and_commit(redis, &scene, served->mapped.size, only_new, patience, abandoned);
    if (outcome != REDIS_SCENE_DONE && outcome != REDIS_SCENE_REPLACED)
        redis_abandon_scene(redis, &scene);
    return outcome;
}
