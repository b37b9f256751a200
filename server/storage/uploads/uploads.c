#include "server/storage/uploads/uploads.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "scene/convex/hull_tree.h"
#include "server/runtime/clock.h"
#include "server/runtime/files.h"
#include "server/runtime/limits.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/worker.h"
#include "server/storage/uploads/cluster.h"

#define COLLECT_SECONDS 1.0

// How long the other nodes are given to bake: so many seconds, and so many times what it took here.
#define PATIENCE_SECONDS 5.0
#define PATIENCE_FACTOR 3.0

struct uploads {
    upload_options options;
    worker *baker, *store;
    atomic_size_t under_way;
    _Atomic uint64_t bytes_under_way;
    redis_connection publishing; // The baker's own.
    cluster_follower follower;   // The store worker's own.
};

// ---- Starting and stopping

static void load_from_folder(const upload_options *options, const char *name) {
    failure error;
    int scratch = upload_folder_read(options->data, name, &error);
    const served_scene *served = scratch >= 0 ? upload_load(options, name, scratch, &error) : NULL;
    if (served)
        upload_select(options, served);
    else
        upload_note_unloadable(options, name, &error);
    served_scene_release(served);
    if (scratch >= 0)
        close(scratch);
}

static void follow(void *argument) {
    cluster_follow(&((uploads *)argument)->follower);
}

static double keep_up(void *context, bool stopping) {
    uploads *uploads = context;
    if (stopping)
        return INFINITY;
    if (uploads->options.redis)
        follow(uploads);
    catalog_collect(uploads->options.scenes);
    return clock_now() + (uploads->options.redis ? CLUSTER_POLL_SECONDS : COLLECT_SECONDS);
}

uploads *uploads_start(const upload_options *options, failure *error) {
    uploads *uploads = memory_zeroed(1, sizeof *uploads);
    uploads->options = *options;
    uploads->publishing = REDIS_SCENES_CONNECTION(options->redis);
    uploads->follower = (cluster_follower){&uploads->options, .redis = uploads->publishing};
    if (options->redis) {
        follow(uploads);
    } else {
        list names = upload_folder_list(options->data);
        for (size_t i = 0; i < names.count; i++)
            load_from_folder(&uploads->options, list_string(&names, i));
        list_free_strings(&names);
    }
    uploads->baker = worker_start((worker_options){.name = "holdfast-upload"}, error);
    if (uploads->baker)
        uploads->store =
            worker_start((worker_options){"holdfast-scenes", keep_up, .context = uploads}, error);
    if (uploads->store)
        return uploads;
    uploads_stop(uploads);
    return NULL;
}

void uploads_stop(uploads *uploads) {
    if (!uploads)
        return;
    uploads->options.stopping = true;
    worker_stop(uploads->baker);
    worker_stop(uploads->store);
    redis_close(&uploads->publishing);
    cluster_follower_free(&uploads->follower);
    free(uploads);
}

uint64_t uploads_most_bytes(const uploads *uploads) {
    return uploads->options.most_bytes;
}

// ---- Receiving

int uploads_begin(uploads *uploads, uint64_t size, plain_fault *fault) {
    uint64_t most = uploads->options.most_bytes;
    if (size > most) {
        fault_set(fault, ERROR_TOO_LARGE,
                  "the file is larger than the server's limit of %.0f MB (--max-upload-size)",
                  (double)most / 1e6);
        return -1;
    }
    bool fits = atomic_fetch_add(&uploads->under_way, 1) < LIMIT_UPLOADS_AT_ONCE;
    fits &= atomic_fetch_add(&uploads->bytes_under_way, size) + size <=
            LIMIT_LARGEST_UPLOADS_AT_ONCE * most;
    int glb = fits ? files_open_scratch(uploads->options.scenes->options.scratch) : -1;
    if (glb < 0) {
        fault_set(fault, ERROR_OVERLOADED, "the server cannot take another upload just now: %s",
                  fits ? strerror(errno) : "too many are under way");
        uploads_end(uploads, glb, size);
    }
    return glb;
}

void uploads_end(uploads *uploads, int glb, uint64_t size) {
    if (glb >= 0)
        close(glb);
    uploads->under_way--;
    uploads->bytes_under_way -= size;
}

// ---- Putting. Each function that returns false has set the code and the error.

typedef struct {
    uploads *uploads;
    upload *upload;
    bool stored;
} put_job;

static bool refuse(upload *upload, error_code code, const char *message) {
    upload->baked.code = code;
    return failure_set(&upload->baked.error, "%s", message);
}

static bool refuse_existing(upload *upload) {
    upload->baked.code = ERROR_SCENE_EXISTS;
    return failure_set(&upload->baked.error, UPLOADS_EXISTS, upload->name);
}

static uint64_t size_of(const served_scene *served) {
    return served->mapped.size + served->scene->baked->size + served->scene->hulls->size +
           served->parts.size + served->gzipped.size;
}

// A small file can have a large baked block, which stays in memory.
static bool check_space(const upload_options *options, upload *upload) {
    uint64_t bytes = size_of(upload->served);
    size_t count = 1;
    list names = catalog_names(options->scenes);
    for (size_t i = 0; i < names.count; i++) {
        const served_scene *other = catalog_acquire(options->scenes, list_string(&names, i));
        if (other && other->uploaded && other->name != upload->served->name) {
            bytes += size_of(other);
            count++;
        }
        served_scene_release(other);
    }
    list_free(&names);
    upload->baked.code = ERROR_UPLOADS_FULL;
    if (count > LIMIT_UPLOADS)
        return failure_set(&upload->baked.error,
                           "the server is at its limit of %d uploaded scenes; delete one",
                           LIMIT_UPLOADS);
    return bytes <= options->space ||
           failure_set(&upload->baked.error,
                       "with this scene the uploads would take %.0f MB, and the server's limit is "
                       "%.0f MB (--upload-space); delete some",
                       ceil((double)bytes / 1e6), (double)options->space / 1e6);
}

static void store_in_folder(void *argument) {
    put_job *job = argument;
    const upload_options *options = &job->uploads->options;
    upload *upload = job->upload;
    upload->baked.code = ERROR_STORAGE;
    job->stored = upload_folder_write(options->data, upload->name, upload->served->mapped,
                                      &upload->baked.error);
    files_page_out(upload->served->mapped);
    if (job->stored)
        upload_select(options, upload->served);
    else
        LOG(LOG_ERROR, "upload_failed", log_text("scene", upload->name),
            log_text("message", upload->baked.error.message));
}

static bool store_in_cluster(uploads *uploads, upload *upload, double bake_seconds) {
    redis_connection *redis = &uploads->publishing;
    redis_scene_outcome outcome =
        cluster_publish(redis, upload->served, upload->only_new,
                        PATIENCE_SECONDS + PATIENCE_FACTOR * bake_seconds, upload->abandoned);
    if (outcome == REDIS_SCENE_EXISTS)
        return refuse_existing(upload);
    if (outcome == REDIS_SCENE_FULL)
        return refuse(upload, ERROR_UPLOADS_FULL, redis->cause.message);
    if (outcome == REDIS_SCENE_FAILED) {
        if (!*upload->abandoned)
            LOG(LOG_ERROR, "upload_failed", log_text("scene", upload->name),
                log_text("message", redis->cause.message));
        return refuse(upload, ERROR_UNAVAILABLE,
                      "the scene cannot be written to Redis; the server's log says why");
    }
    upload->replaces |= outcome == REDIS_SCENE_REPLACED;
    worker_call(uploads->store, follow, uploads);
    cluster_await_polls();
    return true;
}

static bool is_abandoned(const void *argument) {
    return *((const upload *)argument)->abandoned;
}

static bool put(put_job *job) {
    const upload_options *options = &job->uploads->options;
    upload *upload = job->upload;
    double began = clock_now();
    upload->baked = baker_run(&(bake_request){.name = upload->name,
                                              .glb = upload->glb,
                                              .map = upload->map,
                                              .megabytes = options->bake_megabytes,
                                              .seconds = options->bake_seconds,
                                              .options = &options->scenes->options,
                                              .is_cancelled = is_abandoned,
                                              .context = upload});
    if (!upload->baked.served)
        return false;
    upload->served = catalog_hold(options->scenes, upload->baked.served);
    upload->replaces = catalog_name(options->scenes, upload->name);
    if (upload->replaces && upload->only_new)
        return refuse_existing(upload);
    if (!check_space(options, upload))
        return false;
    if (upload->dry_run)
        return true;
    if (is_abandoned(upload))
        return refuse(upload, ERROR_SHUTDOWN, "the upload was cancelled");
    if (options->redis)
        return store_in_cluster(job->uploads, upload, clock_now() - began);
    worker_call(job->uploads->store, store_in_folder, job);
    return job->stored;
}

static void run_put(void *argument) {
    put_job *job = argument;
    // A run of dry runs would otherwise pile up faster than the timer frees them.
    catalog_collect(job->uploads->options.scenes);
    if (put(job))
        return;
    served_scene_release(job->upload->served);
    job->upload->served = NULL;
}

bool uploads_put(uploads *uploads, upload *upload) {
    worker_call(uploads->baker, run_put, &(put_job){uploads, upload, false});
    return upload->served;
}

// ---- Deleting

typedef struct {
    uploads *uploads;
    const char *name;
    plain_fault *fault;
} delete_job;

static void run_delete(void *argument) {
    const delete_job *job = argument;
    const upload_options *options = &job->uploads->options;
    redis_connection *redis = &job->uploads->follower.redis;
    failure error;
    if (options->redis && !redis_delete_scene(redis, job->name)) {
        LOG(LOG_ERROR, "upload_failed", log_text("scene", job->name),
            log_text("message", redis->cause.message));
        fault_set(job->fault, ERROR_UNAVAILABLE,
                  "the scene cannot be deleted from Redis; the server's log says why");
    } else if (!options->redis && !upload_folder_delete(options->data, job->name, &error)) {
        fault_set(job->fault, ERROR_STORAGE, "%s", error.message);
    } else {
        catalog_drop_upload(options->scenes, job->name);
    }
}

bool uploads_delete(uploads *uploads, const char *name, plain_fault *fault) {
    worker_call(uploads->store, run_delete, &(delete_job){uploads, name, fault});
    if (!fault->code && uploads->options.redis)
        cluster_await_polls();
    return !fault->code;
}
