// A walking step, against the peers' character controllers.
#include <math.h>
#include <string.h>

#include "tests/audit/must.h"
#include "tests/audit/paths.h"
#include "tests/bench/bench.h"
#include "tests/bench/bench_user.h"
#include "tests/bench/route_set.h"
#include "tests/bench/table.h"
#include "tests/bench/timing.h"
#include "tests/grasps/recording.h"

#define CORNER_RADIUS 0.03F
#define LEAST_PACE 0.8 // A walker that makes less of the distance asked for has been stuck.

enum { OURS = PEERS, ENGINES };

typedef struct {
    const baked_scene *baked;
    bench_user user;
    user_input input;
} own_stage;

static void own_place(void *stage, vec3 feet) {
    own_stage *own = stage;
    bench_user_start(&own->user, &(collision_world){.baked = own->baked});
    bench_user_place(&own->user, feet);
}

static vec3 own_walk(void *stage, const walk_input *inputs, size_t count) {
    own_stage *own = stage;
    for (const walk_input *input = inputs; input < inputs + count; input++) {
        own->input.head = input->head;
        own->input.move_x = input->stick.x;
        own->input.move_z = input->stick.z;
        bench_user_step(&own->user, &own->input);
    }
    return own->user.state.rig.body.feet;
}

static const peer HOLDFAST = {.name = "Holdfast", .place = own_place, .walk = own_walk};

// One engine on one route.
typedef struct {
    const peer *engine;
    void *stage;
    vec3 start, end;
    list inputs; // Of walk_input.
} lap;

// The recorded head at each step, forth and back, and at its highest a standing person's.
static bool read_heads(const char *data, list *heads, failure *error) {
    list frames;
    if (!recording_read(data, "quest_iwer_capture", &frames, error))
        return false;
    const recorded_frame *all = frames.items;
    float highest = -INFINITY;
    for (size_t i = 0; i < frames.count; i++)
        highest = max_f(highest, all[i].head.y);
    for (size_t i = 0; i < frames.count; i++)
        while (all[i].time - all[0].time >= (float)heads->count * STEP_SECONDS)
            *(vec3 *)must(list_add(heads, 1)) = vec_raise(all[i].head, PATHS_EYE_HEIGHT - highest);
    for (size_t i = heads->count - 1; i-- > 1;) {
        vec3 again = ((vec3 *)heads->items)[i];
        *(vec3 *)must(list_add(heads, 1)) = again;
    }
    list_free(&frames);
    return true;
}

static walk_input steer(const list *heads, size_t step, vec3 way) {
    const vec3 *head = heads->items;
    vec3 now = head[step % heads->count];
    vec3 before = step > 0 ? head[(step - 1) % heads->count] : now;
    return (walk_input){vec_scale(way, 1 / STEP_SECONDS),
                        {now, quat_about((vec3){0, 1, 0}, angle_of(-way.x, -way.z))},
                        vec_scale(vec_level(vec_sub(now, before)), 1 / STEP_SECONDS)};
}

// Steers from corner to corner and keeps the inputs, so that no steering is timed. Returns whether
// the walker arrived, on the route's own floors and at its pace.
static bool rehearse(lap *run, const list *route, const list *heads, float speed) {
    const vec3 *corners = route->items;
    run->end = run->start = corners[0];
    run->engine->place(run->stage, run->start);
    double asked = 0;
    double length = 0;
    for (size_t i = 1; i < route->count; i++) {
        length += vec_length(vec_level(vec_sub(corners[i], corners[i - 1])));
        for (vec3 way;
             vec_length(way = vec_level(vec_sub(corners[i], run->end))) > CORNER_RADIUS;) {
            way = vec_limit(way, speed * STEP_SECONDS);
            walk_input input = steer(heads, run->inputs.count, way);
            *(walk_input *)must(list_add(&run->inputs, 1)) = input;
            run->end = run->engine->walk(run->stage, &input, 1);
            asked += vec_length(way);
            if (asked > length / LEAST_PACE + 0.5)
                return false;
        }
        if (abs_f(corners[i].y - run->end.y) > 0.5F)
            return false;
    }
    return true;
}

static void lap_prepare(void *context) {
    lap *run = context;
    run->engine->place(run->stage, run->start);
}

static void lap_run(void *context) {
    lap *run = context;
    vec3 end = run->engine->walk(run->stage, run->inputs.items, run->inputs.count);
    if (vec_distance(end, run->end) > 0.05F)
        fprintf(stderr, "bench: %s did not repeat its rehearsal\n", run->engine->name);
}

// Sums over the routes that both an engine and Holdfast covered.
typedef struct {
    double time, steps, own_time, own_steps, routes;
} total;

static void race_route(const bench *bench, lap laps[ENGINES], const list *route, const list *heads,
                       float speed, total sums[ENGINES]) {
    timed_case cases[ENGINES];
    for (int i = 0; i < ENGINES; i++) {
        laps[i].inputs = LIST_OF(walk_input);
        bool covers = laps[i].engine && rehearse(&laps[i], route, heads, speed);
        cases[i] = (timed_case){lap_prepare, covers ? lap_run : NULL, &laps[i]};
    }
    double times[ENGINES];
    time_in_turns(cases, ENGINES, bench->repeats, times);
    for (int i = 0; i < ENGINES; i++) {
        if (cases[i].run && cases[OURS].run) {
            sums[i].time += times[i];
            sums[i].steps += (double)laps[i].inputs.count;
            sums[i].own_time += times[OURS];
            sums[i].own_steps += (double)laps[OURS].inputs.count;
            sums[i].routes++;
        }
        list_free(&laps[i].inputs);
    }
}

static void race_speed(const bench *bench, const route_set *routes, lap laps[ENGINES],
                       const list *heads, float speed, const table *table) {
    total sums[ENGINES] = {0};
    for (int route = 0; route < ROUTE_SET_ROUTES; route++)
        race_route(bench, laps, &routes->routes[route], heads, speed, sums);
    double step[ENGINES];
    double ratio[ENGINES];
    for (int i = 0; i < ENGINES; i++) {
        step[i] = sums[i].time / sums[i].steps;
        ratio[i] = step[i] / (sums[i].own_time / sums[i].own_steps);
        sums[i].routes = laps[i].engine ? sums[i].routes : NAN;
    }
    char name[96];
    snprintf(name, sizeof name, "%s, %g", routes->name, speed);
    table_row(table, name,
              (double[]){step[OURS], step[JOLT], step[BULLET], ratio[JOLT], ratio[BULLET],
                         sums[OURS].routes, sums[JOLT].routes, sums[BULLET].routes});
}

static void time_routes(const bench *bench, const route_set *routes, const list *heads,
                        const table *table) {
    const list *faces = &routes->audited.for_bodies.faces;
    vec3 *corners = must(calloc(3 * faces->count, sizeof *corners));
    for (size_t i = 0; i < 3 * faces->count; i++)
        corners[i] = point_to_vec(((const face3 *)faces->items)[i / 3].corner[i % 3]);
    own_stage own = {.baked = routes->audited.baked, .input.dt = STEP_SECONDS};
    lap laps[ENGINES] = {[OURS] = {.engine = &HOLDFAST, .stage = &own}};
    for (int i = 0; i < PEERS; i++)
        if ((laps[i].engine = bench->peers[i]))
            laps[i].stage = bench->peers[i]->open(corners, faces->count, &own.baked->walk);
    race_speed(bench, routes, laps, heads, 1.4F, table);
    race_speed(bench, routes, laps, heads, 5, table);
    for (int i = 0; i < PEERS; i++)
        if (bench->peers[i])
            bench->peers[i]->close(laps[i].stage);
    free(corners);
}

bool bench_walking(const bench *bench, failure *error) {
    static const char *const COLUMNS[] = {
        "Scene, m/s",   "Holdfast", "Jolt",          "Bullet",          "Jolt ratio",
        "Bullet ratio", "Routes",   "Jolt's routes", "Bullet's routes", NULL};
    list heads = LIST_OF(vec3);
    json_t *entries = route_set_entries(bench->data, bench->only, error);
    bool going = entries && read_heads(bench->data, &heads, error);
    if (going) {
        table table = table_begin(bench->tables, "A walking step", COLUMNS);
        route_set routes;
        for (size_t i = 0; going && i < json_array_size(entries); i++) {
            going = route_set_open(&routes, bench->data, json_array_get(entries, i), error);
            if (going) {
                time_routes(bench, &routes, &heads, &table);
                route_set_close(&routes);
            }
        }
        table_mean(&table);
    }
    json_decref(entries);
    list_free(&heads);
    return going;
}
