// A hand that strokes an object, against the peers' sphere sweeps; and a hand near nothing.
#include <math.h>

#include "tests/audit/must.h"
#include "tests/bench/bench.h"
#include "tests/bench/stroke.h"
#include "tests/bench/table.h"
#include "tests/bench/timing.h"

enum { TOUCHING = PEERS, FREE, CASES };

typedef struct {
    const peer *engine;
    void *stage;
    const list *spheres;
    size_t hits;
} caster;

static void cast_all(void *context) {
    caster *own = context;
    own->hits = own->engine->sweep(own->stage, own->spheres->items, own->spheres->count);
}

typedef struct {
    list corners;
    vec3 shift;
} gathering;

static bool gather_packet(const packet *faces, void *context) {
    gathering *mesh = context;
    for (unsigned i = 0; i < 3 * faces->count; i++)
        *(vec3 *)must(list_add(&mesh->corners, 1)) =
            vec_add(packet_corner(faces, i / 3, i % 3), mesh->shift);
    return true;
}

// Gives the peers the floor, the table and the object as Holdfast thinned it, as one mesh in scene
// space. Returns the object's triangles.
static size_t open_casters(const bench *bench, caster casters[PEERS], const test_object *tested) {
    const baked_scene *baked = tested->loaded->baked;
    capsule everywhere = {.radius = 100};
    gathering mesh = {.corners = LIST_OF(vec3)};
    mesh_bvh statics = baked_statics(baked, FILTER_FINE);
    bvh_visit(&statics, everywhere, gather_packet, &mesh);
    size_t furniture = mesh.corners.count;
    mesh.shift = baked_from_world(baked, tested->loaded->description.objects->placement.position);
    mesh_bvh object = baked_bvh(baked, baked_shape(baked, 0)->root);
    bvh_visit(&object, everywhere, gather_packet, &mesh);
    size_t count = mesh.corners.count;
    for (int i = 0; i < PEERS; i++)
        if ((casters[i].engine = bench->peers[i]))
            casters[i].stage = bench->peers[i]->open(mesh.corners.items, count / 3, &baked->walk);
    list_free(&mesh.corners);
    return (count - furniture) / 3;
}

typedef struct {
    double times[CASES];
    double steps, touching, travel;
} total;

// Each joint's sphere goes from where Holdfast's hand was to where the tracked hand is.
static list rehearse(stroke *stroke, total *sum) {
    list spheres = LIST_OF(sphere_sweep);
    const proxy *shown = stroke_proxy(stroke);
    stroke_begin(stroke);
    for (size_t step = 0; step < stroke_steps(stroke); step++) {
        const user_input *input = stroke_inputs(stroke) + step;
        sphere_sweep *joints = must(list_add(&spheres, HAND_JOINTS));
        for (int joint = 0; joint < HAND_JOINTS; joint++) {
            capsule tracked = stroke_tracked_link(stroke, input, joint);
            joints[joint] =
                (sphere_sweep){form_link(&shown->form, joint).b, tracked.b, tracked.radius};
        }
        bench_user_step(&stroke->user, input);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            sum->travel += vec_distance(joints[joint].from, form_link(&shown->form, joint).b);
        sum->touching += shown->touching != 0;
        sum->steps++;
    }
    return spheres;
}

static void race_recording(const bench *bench, const test_object *object, const list *shapes,
                           caster casters[PEERS], total *sum) {
    stroke *passes = must(calloc(2, sizeof *passes));
    stroke_plan(&passes[0], object, shapes, STROKING);
    stroke_plan(&passes[1], object, shapes, IN_THE_AIR);
    list spheres = rehearse(&passes[0], sum);
    timed_case cases[CASES] = {[TOUCHING] = {stroke_begin, stroke_play, &passes[0]},
                               [FREE] = {stroke_begin, stroke_play, &passes[1]}};
    for (int i = 0; i < PEERS; i++) {
        casters[i].spheres = &spheres;
        cases[i] = (timed_case){NULL, casters[i].engine ? cast_all : NULL, &casters[i]};
    }
    double times[CASES];
    time_in_turns(cases, CASES, bench->repeats, times);
    for (int i = 0; i < CASES; i++)
        sum->times[i] += times[i];
    // A peer that had lost triangles would be quick for the wrong reason.
    if (bench->peers[JOLT] && bench->peers[BULLET] &&
        fabs((double)casters[JOLT].hits / (double)casters[BULLET].hits - 1) > 0.2)
        fprintf(stderr, "bench: the peers disagree on %s, with %zu and %zu hits\n", object->name,
                casters[JOLT].hits, casters[BULLET].hits);
    list_free(&spheres);
    stroke_free(&passes[0]);
    stroke_free(&passes[1]);
    free(passes);
}

static void race_object(const bench *bench, const stroke_data *data, const test_object *object,
                        const table *table) {
    caster casters[PEERS] = {0};
    size_t triangles = open_casters(bench, casters, object);
    total sum = {0};
    for (int i = 0; i < STROKE_RECORDINGS; i++)
        race_recording(bench, object, &data->shapes[i], casters, &sum);
    for (int i = 0; i < PEERS; i++)
        if (casters[i].engine)
            casters[i].engine->close(casters[i].stage);
    double *each = sum.times;
    for (int i = 0; i < CASES; i++)
        each[i] /= sum.steps;
    table_row(table, object->name,
              (double[]){(double)triangles, 100 * sum.touching / sum.steps,
                         100 * sum.travel / (HAND_JOINTS * sum.steps * STEP_SECONDS),
                         each[TOUCHING], each[JOLT], each[BULLET], each[JOLT] / each[TOUCHING],
                         each[BULLET] / each[TOUCHING], each[FREE], each[TOUCHING] / each[FREE]});
}

bool bench_hands(const bench *bench, failure *error) {
    static const char *const COLUMNS[] = {
        "Object", "Triangles",  "Touching %",   "cm/s",         "Holdfast",      "Jolt",
        "Bullet", "Jolt ratio", "Bullet ratio", "Near nothing", "Contact ratio", NULL};
    stroke_data data;
    if (!stroke_data_load(&data, bench->data, error))
        return false;
    table table = table_begin(bench->tables, "A hand in moving contact", COLUMNS);
    for (size_t i = 0; i < data.test_objects.count; i++) {
        const test_object *object = (const test_object *)data.test_objects.items + i;
        if (stroke_is_wanted(object, bench->only))
            race_object(bench, &data, object, &table);
    }
    table_mean(&table);
    stroke_data_free(&data);
    return true;
}
