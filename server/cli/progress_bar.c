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
    progress_bar *bar = context;
    double now = bar->now();
    // A new stage is drawn at once, since it may be long before its next report.
    bool news = bar->stage && stage != bar->stage;
    if ((now < bar->due && !news) || is_in_background(bar->terminal))
        return;
    bar->due = now + REDRAW_INTERVAL;
    bar->stage = stage;
    char blocks[BAR_COLUMNS + 1] = {0};
    for (unsigned i = 0; i < BAR_COLUMNS; i++)
        blocks[i] = i < percent * BAR_COLUMNS / 100 ? '#' : '.';
    char text[LINE_COLUMNS + 1];
    snprintf(text, sizeof text, "%3u%% [%s] %s", percent, blocks, stage);
    bar->drawn = usable_columns(bar->terminal);
    dprintf(bar->terminal, "\r%-*.*s", bar->drawn, bar->drawn, text);
}

void progress_bar_start(progress_bar *bar, int terminal, double (*now)(void)) {
    *bar = (progress_bar){.terminal = terminal, .now = now, .due = now() + PROGRESS_BAR_PATIENCE};
    if (isatty(terminal))
        progress_listen(draw, bar);
}

void progress_bar_stop(progress_bar *bar) {
    progress_listen(NULL, NULL);
    if (bar->drawn > 0)
        dprintf(bar->terminal, "\r%*s\r", bar->drawn, "");
    bar->drawn = 0;
}
