#include "scene/progress.h"

typedef struct {
    progress_listener *listen;
    void *context;
    const char *stage; // As last passed on.
    unsigned percent;
} progress_state;

static _Thread_local progress_state progress;

void progress_listen(progress_listener *listen, void *context) {
    progress = (progress_state){.listen = listen, .context = context};
}

void progress_report(const char *stage, size_t done, size_t total) {
    if (!progress.listen)
        return;
    unsigned percent = done < total ? (unsigned)(100 * (double)done / (double)total) : 100;
    if (stage == progress.stage && percent == progress.percent)
        return;
    progress.stage = stage;
    progress.percent = percent;
    progress.listen(stage, percent, progress.context);
}
