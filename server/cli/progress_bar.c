#include "server/cli/progress_bar.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "scene/progress.h"

enum { BAR_COLUMNS = 20, LINE_COLUMNS = 64 };

// A manifest of many small files reports far more often than an eye can follow.
#define REDRAW_INTERVAL 0.05

static bool is_in_background(int terminal) {
    pid_t foreground = tcgetpgrp(terminal);
    return foreground > 0 && foreground != getpgrp();
}

// A line that reached the last column would wrap, and could not be wiped.
static int usable_columns(int terminal) {
    struct winsize size;
    bool known = ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known && size.ws_col <= LINE_COLUMNS ? size.ws_col - 1 : LINE_COLUMNS;
}

// Uses only carriage returns and spaces, which every terminal understands.
static void draw(const char *stage, unsigned percent, void *context) {
    progress_bar *line = context;
    double now = line->now();
    // A new stage is drawn at once, since it may be long before its next report.
    bool news = line->stage && stage != line->stage;
    if ((now < line->due && !news) || is_in_background(line->terminal))
        return;
    line->due = now + REDRAW_INTERVAL;
    line->stage = stage;
    char bar[BAR_COLUMNS + 1] = {0};
    for (unsigned i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i < percent * BAR_COLUMNS / 100 ? '#' : '.';
    char text[LINE_COLUMNS + 1];
    snprintf(text, sizeof text, "%3u%% [%s] %s", percent, bar, stage);
    line->drawn = usable_columns(line->terminal);
    dprintf(line->terminal, "\r%-*.*s", line->drawn, line->drawn, text);
}

void progress_bar_start(progress_bar *line, int terminal, double (*now)(void)) {
    *line = (progress_bar){.terminal = terminal, .now = now, .due = now() + PROGRESS_BAR_PATIENCE};
    if (isatty(terminal))
        progress_listen(draw, line);
}

void progress_bar_stop(progress_bar *line) {
    progress_listen(NULL, NULL);
    if (line->drawn > 0)
        dprintf(line->terminal, "\r%*s\r", line->drawn, "");
    line->drawn = 0;
}
