#include "tests/audit/audit.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

#include "tests/audit/lead.h"
#include "tests/audit/must.h"
#include "tests/audit/paths.h"
#include "tests/audit/wander.h"
#include "tests/audit/way_back.h"

// Each walker is led along one route, and then wanders from its end.
enum { MOVES_A_WALKER = 5000, WAYS_BACK_A_WALKER = 8, MOST_SPOTS = 1000000 };

typedef struct {
    const audit_scene *place;
    audit_plan plan;
    list spots;
    atomic_uint_fast64_t next_walker;
} audit;

typedef struct {
    audit *shared;
    pthread_t thread;
    audit_result found;
} worker;

static vec3 lead_somewhere(const audit *run, random_source *random, uint64_t number,
                           audit_result *result) {
    size_t from = random_bits(random) % run->spots.count;
    size_t to = random_bits(random) % run->spots.count;
    lead_pace pace = {run->place->baked->walk.speed * random_between(random, 0.15F, 1), 0};
    pace.dt = INPUT_MAX_DT * powf(INPUT_MIN_DT / INPUT_MAX_DT, random_between(random, 0, 1));
    list route = paths_route(&run->spots, from, to);
    lead_along(run->place, &route, pace, number, result);
    list_free(&route);
    return ((const spot *)run->spots.items)[to].feet;
}

static void *work(void *context) {
    worker *self = context;
    audit *run = self->shared;
    for (uint64_t number; (number = run->next_walker++) * MOVES_A_WALKER < run->plan.moves;) {
        random_source random = {run->plan.seed << 32 ^ number * 0x9E3779B97F4A7C15ULL};
        vec3 start = run->spots.count > 0 ? lead_somewhere(run, &random, number, &self->found)
                                          : baked_spawn(run->place->baked, (uint32_t)number).feet;
        checked_walker walker;
        checked_walker_start(&walker, run->place, start, number, &self->found);
        uint64_t left = run->plan.moves - number * MOVES_A_WALKER;
        wander(&walker, &random, left < MOVES_A_WALKER ? left : MOVES_A_WALKER);
        for (int i = 0; i < WAYS_BACK_A_WALKER && run->spots.count > 0; i++) {
            start = ((const spot *)run->spots.items)[random_bits(&random) % run->spots.count].feet;
            way_back_check(run->place, start, &random, number, &self->found);
        }
    }
    return NULL;
}

audit_result audit_run(const audit_scene *audited, audit_plan plan) {
    audit run = {.place = audited,
                 .plan = plan,
                 .spots = paths_survey(audited, baked_spawn(audited->baked, 0).feet,
                                       plan.moves < MOST_SPOTS ? plan.moves : MOST_SPOTS)};
    worker *workers = must(calloc(plan.threads, sizeof *workers));
    unsigned started = 1;
    for (unsigned i = 0; i < plan.threads; i++)
        workers[i].shared = &run;
    while (started < plan.threads &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    audit_result total = workers[0].found;
    for (unsigned i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        audit_result_add(&total, &workers[i].found);
    }
    free(workers);
    list_free(&run.spots);
    return total;
}

static void print_note(FILE *out, const fault_note *note, const double origin[3]) {
    fprintf(out, "    at (%.4f, %.4f, %.4f), ", origin[0] + note->where.x,
            origin[1] + note->where.y, origin[2] + note->where.z);
    if (note->object)
        fprintf(out, "room %" PRIu64 ", tick %" PRIu64 ", %s", note->walker, note->move,
                note->object);
    else
        fprintf(out, "walker %" PRIu64 ", move %" PRIu64, note->walker, note->move);
    fprintf(out, ": %s %.4g\n", note->what, note->figure);
}

void audit_print(FILE *out, const char *title, const audit_result *result,
                 const audit_scene *audited) {
    const uint64_t *counts = result->counts;
    const uint64_t *faults = result->faults;
    fprintf(out, "%s\n", title);
    fprintf(out,
            "  Random   %" PRIu64 " moves over %.1f km; %" PRIu64 " teleports, %" PRIu64
            " refused; %" PRIu64 " falls out of the world\n",
            counts[COUNT_MOVES], (double)counts[COUNT_MILLIMETRES] / 1e6, counts[COUNT_TELEPORTS],
            counts[COUNT_REFUSALS], counts[COUNT_FALLS_OUT]);
    fprintf(out,
            "  Leaving  %" PRIu64 " places; lifted out of %" PRIu64
            " after a drop or a teleport and %" PRIu64 " after walking in; %" PRIu64
            " upright walks retraced\n",
            counts[COUNT_PLACES], counts[COUNT_PITS], counts[COUNT_NOOKS], counts[COUNT_WAYS_BACK]);
    if (counts[COUNT_COMMANDS] > 0)
        fprintf(out,
                "  Machines %" PRIu64 " commands, %" PRIu64 " stops at an obstacle; %" PRIu64
                " boardings, %" PRIu64 " moves on moving ground, %" PRIu64 " with a full hand\n",
                counts[COUNT_COMMANDS], counts[COUNT_BLOCKED], counts[COUNT_BOARDINGS],
                counts[COUNT_RIDDEN], counts[COUNT_LADEN]);
    else if (counts[COUNT_ROUTE_ASKED] > 0)
        fprintf(out,
                "  Led      %" PRIu64 " routes over %.1f km at %.2f%% of the commanded speed, the "
                "slowest at %.2f%%\n",
                counts[COUNT_ROUTES], (double)counts[COUNT_ROUTE_MADE] / 1e6,
                100.0 * (double)counts[COUNT_ROUTE_MADE] / (double)counts[COUNT_ROUTE_ASKED],
                100 * (1 - result->slowest_loss));
    else
        fputs("  Led      no routes: a person cannot walk from the first spawn\n", out);
    fprintf(out, "  Checked  %" PRIu64 " sub-moves; at worst %.4f mm within a radius\n",
            counts[COUNT_SUB_MOVES], result->deepest * 1000);
    fprintf(out,
            "  Faults   %" PRIu64 " crossings, %" PRIu64 " trapped, %" PRIu64
            " routes failed, %" PRIu64 " rules broken\n",
            faults[FAULT_CROSSING], faults[FAULT_TRAPPED], faults[FAULT_ROUTE], faults[FAULT_RULE]);
    for (int i = 0; audited && i < result->note_count; i++)
        print_note(out, &result->notes[i], audited->baked->origin);
    fflush(out);
}
