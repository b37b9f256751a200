// The dynamic hand method, against itself with no kept contacts and against a static test.
#include <math.h>

#include "tests/audit/must.h"
#include "tests/bench/bench.h"
#include "tests/bench/stroke.h"
#include "tests/bench/table.h"
#include "tests/bench/timing.h"

typedef enum { DYNAMIC, FORGETFUL, STATIC, METHODS } method;

enum { JUDGE_EVERY = 8 }; // Steps. The authored mesh in double precision is slow to ask.

typedef struct {
    stroke *pass;
    method how;
    uint32_t touching; // As the last step reported.
} tester;

typedef struct {
    double time, steps, kept, tested, sunk, missed;
} total;

// Asks of each tracked link whether it meets a triangle now, with the same kernel and trees.
static uint32_t test_statically(stroke *stroke, const user_input *input) {
    query_set near;
    query_set_gather(&near, &stroke->user.context.collision,
                     stroke_tracked_link(stroke, input, 0).a, 0.25F,
                     &stroke->user.cache.hands[HAND_RIGHT].statics);
    uint32_t touching = 0;
    for (int link = 0; link < HAND_JOINTS; link++) {
        contact found;
        touching |=
            (uint32_t)query_set_nearest(&near, stroke_tracked_link(stroke, input, link), &found)
            << link;
    }
    return touching;
}

static void test_step(tester *own, const user_input *input) {
    proxy *shown = stroke_proxy(own->pass);
    if (own->how == STATIC) {
        own->touching = test_statically(own->pass, input);
        return;
    }
    if (own->how == FORGETFUL) {
        shown->pressing = false;
        shown->touching = 0;
    }
    bench_user_step(&own->pass->user, input);
    own->touching = shown->touching;
}

static void tester_begin(void *context) {
    stroke_begin(((tester *)context)->pass);
}

static void tester_run(void *context) {
    tester *own = context;
    for (size_t step = 0; step < stroke_steps(own->pass); step++)
        test_step(own, stroke_inputs(own->pass) + step);
}

// By the authored mesh, and by more than its thinning may be off.
static bool is_sunk(const stroke *stroke, capsule link) {
    link = capsule_in(stroke->object.pose, link);
    float depth = link.radius - 0.001F;
    return test_object_gap(stroke->tested, link.a, link.b, depth) < depth ||
           test_object_contains(stroke->tested, link.b);
}

// A contact is missed when a link is shown in the object and is not said to touch.
static void judge(tester *own, total *sum) {
    stroke *stroke = own->pass;
    proxy_cache *counts = &stroke->user.cache.hands[HAND_RIGHT];
    stroke_begin(stroke);
    counts->links_kept = counts->links_tested = 0;
    for (size_t step = 0; step < stroke_steps(stroke); step++) {
        const user_input *input = stroke_inputs(stroke) + step;
        test_step(own, input);
        for (int link = 0; step % JUDGE_EVERY == 0 && link < HAND_JOINTS; link++) {
            bool sunk = is_sunk(stroke, stroke_tracked_link(stroke, input, link));
            sum->sunk += sunk;
            if (!(own->touching >> link & 1))
                sum->missed += own->how == STATIC
                                   ? sunk
                                   : is_sunk(stroke, form_link(&stroke_proxy(stroke)->form, link));
        }
    }
    sum->steps += (double)stroke_steps(stroke);
    sum->kept += (double)counts->links_kept;
    sum->tested += (double)counts->links_tested;
}

static void race_stroke(const bench *bench, stroke *stroke, total sums[METHODS]) {
    tester testers[METHODS];
    timed_case cases[METHODS];
    for (method how = DYNAMIC; how < METHODS; how++) {
        testers[how] = (tester){.pass = stroke, .how = how};
        cases[how] = (timed_case){tester_begin, tester_run, &testers[how]};
        judge(&testers[how], &sums[how]);
    }
    double times[METHODS];
    time_in_turns(cases, METHODS, bench->repeats, times);
    for (method how = DYNAMIC; how < METHODS; how++)
        sums[how].time += times[how];
}

static void race_style(const bench *bench, const stroke_data *data, const char *motion,
                       stroke_style style, const table *table) {
    static const char *const NAMES[METHODS] = {"dynamic", "rule off", "static"};
    total sums[METHODS] = {0};
    stroke *stroke = must(malloc(sizeof *stroke));
    for (size_t i = 0; i < STROKE_RECORDINGS * data->test_objects.count; i++) {
        const test_object *object =
            (const test_object *)data->test_objects.items + i / STROKE_RECORDINGS;
        if (!stroke_is_wanted(object, bench->only))
            continue;
        stroke_plan(stroke, object, &data->shapes[i % STROKE_RECORDINGS], style);
        race_stroke(bench, stroke, sums);
        stroke_free(stroke);
    }
    free(stroke);
    for (method how = DYNAMIC; how < METHODS; how++) {
        const total *sum = &sums[how];
        char name[64];
        snprintf(name, sizeof name, "%s, %s", motion, NAMES[how]);
        table_row(table, name,
                  (double[]){sum->time / sum->steps,
                             100 * sum->kept / fmax(sum->kept + sum->tested, 1), sum->sunk,
                             sum->missed});
    }
}

bool bench_methods(const bench *bench, failure *error) {
    static const char *const COLUMNS[] = {"Motion, method", "A step",          "Tests skipped %",
                                          "Links sunk",     "Contacts missed", NULL};
    stroke_data data;
    if (!stroke_data_load(&data, bench->data, error))
        return false;
    table table = table_begin(bench->tables, "The dynamic hand method", COLUMNS);
    race_style(bench, &data, "Stroking", STROKING, &table);
    race_style(bench, &data, "Pressing", PRESSING, &table);
    stroke_data_free(&data);
    return true;
}
