// The progress line, on a pseudo-terminal and with a clock that the test turns.
#include <pty.h>
#include <string.h>
#include <unistd.h>

#include "scene/progress.h"
#include "server/cli/progress_bar.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

typedef struct {
    int reader, writer;
    char text[1 << 16];
} screen;

static double time_now, time_per_look;

static double test_clock(void) {
    return time_now += time_per_look;
}

static void open_terminal(screen *seen, unsigned short columns) {
    struct winsize size = {.ws_row = 24, .ws_col = columns};
    ck_assert_int_eq(openpty(&seen->reader, &seen->writer, NULL, NULL, &size), 0);
    time_now = time_per_look = 0;
}

// All that was written since the last call. A terminal delivers late, so a mark ends the wait.
static const char *written(screen *seen) {
    ck_assert_int_eq(write(seen->writer, "$", 1), 1);
    size_t size = 0;
    while (size == 0 || seen->text[size - 1] != '$') {
        ssize_t got = read(seen->reader, seen->text + size, sizeof seen->text - size);
        ck_assert_int_gt(got, 0);
        size += got;
    }
    seen->text[size - 1] = 0;
    return seen->text;
}

// Plays the text on a line of this width, which it must leave blank, with the cursor at the start.
static void assert_leaves_nothing(const char *text, size_t columns) {
    char line[256] = {0};
    size_t cursor = 0;
    for (; *text; text++) {
        ck_assert(*text == '\r' || *text >= ' ');
        if (*text == '\r')
            cursor = 0;
        else
            line[cursor++] = *text;
        ck_assert_uint_lt(cursor, columns);
    }
    ck_assert_uint_eq(cursor, 0);
    ck_assert_uint_eq(strspn(line, " "), strlen(line));
}

static void bake_with_meter(int terminal) {
    scene_builder builder = builder_empty();
    builder.no_spawn = true;
    mesh_sheet(&builder.statics, (vec3){0, 0, 0}, (vec3){0, 0, 3}, (vec3){3, 0, 0}, 12);
    progress_bar line;
    progress_bar_start(&line, terminal, test_clock);
    scene_free(builder_bake(&builder));
    progress_bar_stop(&line);
    builder_free(&builder);
}

START_TEST(a_slow_bake_shows_its_stages_and_leaves_nothing) {
    screen seen;
    open_terminal(&seen, 80);
    time_per_look = 1;
    bake_with_meter(seen.writer);
    const char *text = written(&seen);
    ck_assert_ptr_nonnull(strstr(text, "\r  0% [....................] indexing triangles "));
    ck_assert_ptr_nonnull(strstr(text, "\r100% [####################] indexing triangles "));
    ck_assert_ptr_nonnull(strstr(text, "] finding a spawn "));
    assert_leaves_nothing(text, 80);
    progress_report("afterwards", 1, 2);
    ck_assert_str_eq(written(&seen), "");
}
END_TEST

START_TEST(a_narrow_terminal_never_wraps) {
    screen seen;
    open_terminal(&seen, 30);
    time_per_look = 1;
    bake_with_meter(seen.writer);
    ck_assert_ptr_nonnull(strstr(written(&seen), "100%"));
    assert_leaves_nothing(seen.text, 30);
}
END_TEST

START_TEST(a_quick_bake_shows_nothing) {
    screen seen;
    open_terminal(&seen, 80);
    bake_with_meter(seen.writer);
    ck_assert_str_eq(written(&seen), "");
}
END_TEST

START_TEST(a_pipe_gets_nothing) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    screen seen = {.reader = ends[0], .writer = ends[1]};
    time_per_look = 1;
    bake_with_meter(seen.writer);
    ck_assert_str_eq(written(&seen), "");
}
END_TEST

START_TEST(a_stage_is_redrawn_at_a_pace_but_a_new_one_at_once) {
    static const char READING[] = "reading";
    screen seen;
    open_terminal(&seen, 80);
    progress_bar line;
    progress_bar_start(&line, seen.writer, test_clock);
    time_now = PROGRESS_BAR_PATIENCE;
    progress_report(READING, 1, 4);
    ck_assert_ptr_nonnull(strstr(written(&seen), " 25% [#####...............] reading"));
    progress_report(READING, 2, 4);
    ck_assert_str_eq(written(&seen), "");
    progress_report("placing", 0, 4);
    ck_assert_ptr_nonnull(strstr(written(&seen), "placing"));
    progress_bar_stop(&line);
}
END_TEST

TEST_CASE(progress_bar, a_slow_bake_shows_its_stages_and_leaves_nothing,
          a_narrow_terminal_never_wraps, a_quick_bake_shows_nothing, a_pipe_gets_nothing,
          a_stage_is_redrawn_at_a_pace_but_a_new_one_at_once)
