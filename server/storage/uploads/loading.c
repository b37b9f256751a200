#include "server/storage/uploads/loading.h"

#include "server/runtime/log.h"
#include "server/runtime/signals.h"
#include "server/storage/uploads/baker.h"

// A stored upload has been within the limits once, and is not to be lost to a busier moment.
enum { MORE_TIME = 4, MEMORY_SHARE = 4 };

// While the server starts, nothing else attends to signals.
static bool is_stopping(const void *options) {
    return ((const upload_options *)options)->stopping || signals_want_stop();
}

const served_scene *upload_load(const upload_options *options, const char *name, int glb,
                                failure *error) {
    bake_result result = baker_run(&(bake_request){
        .name = name,
        .glb = glb,
        .megabytes = options->bake_megabytes + options->bake_megabytes / MEMORY_SHARE,
        .seconds = MORE_TIME * options->bake_seconds,
        .options = &options->scenes->options,
        .is_cancelled = is_stopping,
        .context = options});
    baker_free_result(&result);
    *error = result.code == ERROR_SHUTDOWN ? (failure){""} : result.error;
    return result.served ? catalog_hold(options->scenes, result.served) : NULL;
}

void upload_select(const upload_options *options, const served_scene *served) {
    const served_scene *before = catalog_acquire(options->scenes, served->name);
    catalog_select(served);
    if (before != served)
        served_scene_log(served);
    if (before && !before->uploaded)
        LOG(LOG_WARNING, "scene_warning", log_text("scene", served->name),
            log_text("message", "an upload is served in place of the scene that the server was "
                                "started with, until the upload is deleted"));
    served_scene_release(before);
}

void upload_note_unloadable(const upload_options *options, const char *name, const failure *error) {
    if (*error->message)
        LOG(LOG_ERROR, "scene_unloadable", log_text("scene", name),
            log_text("message", error->message));
    catalog_note_unloadable(options->scenes, name,
                            *error->message ? error->message : "the server is about to stop");
}
