#include "scene/progress.h"

typedef struct {
    progress_listener *listen;
    void *context;
    const char *stage; // As last passed on.
    unsigned percent;
} audience;

static _Thread_local audience waiting;

void progress_listen(progress_listener *listen, void *context) {
    waiting = (audience){.listen = listen, .context = context};
}

void progress_report(const char *stage, size_t done, size_t total) {
    if (!waiting.listen)
        return;
    unsigned percent = done < total ? (unsigned)(100 * (double)done / (double)total) : 100;
    if (stage == waiting.stage && percent == waiting.percent)
        return;
    waiting.stage = stage;
    waiting.percent = percent;
    waiting.listen(stage, percent, waiting.context);
}
