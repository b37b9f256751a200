// A hand that strokes an object, against the peers' sphere sweeps; and a hand near nothing.
#include <math.h>

#include "tests/audit/must.h"
#include "tests/bench/bench.h"
#include "tests/bench/stroke.h"
#include "tests/bench/table.h"
#include "tests/bench/timing.h"

enum { TOUCHING = PEERS, FREE, RIVALS };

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
static size_t open_casters(const bench *run, caster casters[PEERS], const specimen *thing) {
    const baked_scene *baked = thing->loaded->baked;
    capsule everywhere = {.radius = 100};
    gathering mesh = {.corners = LIST_OF(vec3)};
    mesh_bvh statics = baked_statics(baked, LAYER_FINE);
    bvh_visit(&statics, everywhere, gather_packet, &mesh);
    size_t furniture = mesh.corners.count;
    mesh.shift = baked_from_world(baked, thing->loaded->description.objects->placement.position);
    mesh_bvh object = baked_surface(baked, baked_shape(baked, 0)->root);
    bvh_visit(&object, everywhere, gather_packet, &mesh);
    size_t count = mesh.corners.count;
    for (int i = 0; i < PEERS; i++)
        if ((casters[i].engine = run->peers[i]))
            casters[i].stage = run->peers[i]->open(mesh.corners.items, count / 3, &baked->walk);
    list_free(&mesh.corners);
    return (count - furniture) / 3;
}

typedef struct {
    double times[RIVALS];
    double steps, touching, travel;
} total;

// Each joint's sphere goes from where Holdfast's hand was to where the tracked hand is.
static list rehearse(stroke *pass, total *sum) {
    list spheres = LIST_OF(sphere_sweep);
    const proxy *shown = stroke_proxy(pass);
    stroke_begin(pass);
    for (size_t step = 0; step < stroke_steps(pass); step++) {
        const user_input *input = stroke_inputs(pass) + step;
        sphere_sweep *joints = must(list_add(&spheres, HAND_JOINTS));
        for (int joint = 0; joint < HAND_JOINTS; joint++) {
            capsule tracked = stroke_tracked_link(pass, input, joint);
            joints[joint] =
                (sphere_sweep){form_link(&shown->form, joint).b, tracked.b, tracked.radius};
        }
        visitor_step(&pass->user, input);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            sum->travel += vec_distance(joints[joint].from, form_link(&shown->form, joint).b);
        sum->touching += shown->touching != 0;
        sum->steps++;
    }
    return spheres;
}

static void race_recording(const bench *run, const specimen *thing, const list *shapes,
                           caster casters[PEERS], total *sum) {
    stroke *passes = must(calloc(2, sizeof *passes));
    stroke_plan(&passes[0], thing, shapes, STROKING);
    stroke_plan(&passes[1], thing, shapes, IN_THE_AIR);
    list spheres = rehearse(&passes[0], sum);
    rival rivals[RIVALS] = {[TOUCHING] = {stroke_begin, stroke_play, &passes[0]},
                            [FREE] = {stroke_begin, stroke_play, &passes[1]}};
    for (int i = 0; i < PEERS; i++) {
        casters[i].spheres = &spheres;
        rivals[i] = (rival){NULL, casters[i].engine ? cast_all : NULL, &casters[i]};
    }
    double times[RIVALS];
    race(rivals, RIVALS, run->repeats, times);
    for (int i = 0; i < RIVALS; i++)
        sum->times[i] += times[i];
    // A peer that had lost triangles would be quick for the wrong reason.
    if (run->peers[JOLT] && run->peers[BULLET] &&
        fabs((double)casters[JOLT].hits / (double)casters[BULLET].hits - 1) > 0.2)
        fprintf(stderr, "bench: the peers disagree on %s, with %zu and %zu hits\n", thing->name,
                casters[JOLT].hits, casters[BULLET].hits);
    list_free(&spheres);
    stroke_free(&passes[0]);
    stroke_free(&passes[1]);
    free(passes);
}

static void race_object(const bench *run, const stroke_data *data, const specimen *thing,
                        const table *sheet) {
    caster casters[PEERS] = {0};
    size_t triangles = open_casters(run, casters, thing);
    total sum = {0};
    for (int i = 0; i < STROKE_RECORDINGS; i++)
        race_recording(run, thing, &data->shapes[i], casters, &sum);
    for (int i = 0; i < PEERS; i++)
        if (casters[i].engine)
            casters[i].engine->close(casters[i].stage);
    double *each = sum.times;
    for (int i = 0; i < RIVALS; i++)
        each[i] /= sum.steps;
    table_row(sheet, thing->name,
              (double[]){(double)triangles, 100 * sum.touching / sum.steps,
                         100 * sum.travel / (HAND_JOINTS * sum.steps * STEP_SECONDS),
                         each[TOUCHING], each[JOLT], each[BULLET], each[JOLT] / each[TOUCHING],
                         each[BULLET] / each[TOUCHING], each[FREE], each[TOUCHING] / each[FREE]});
}

bool bench_hands(const bench *run, failure *error) {
    static const char *const COLUMNS[] = {
        "Object", "Triangles",  "Touching %",   "cm/s",         "Holdfast",      "Jolt",
        "Bullet", "Jolt ratio", "Bullet ratio", "Near nothing", "Contact ratio", NULL};
    stroke_data data;
    if (!stroke_data_load(&data, run->data, error))
        return false;
    table sheet = table_begin(run->tables, "A hand in moving contact", COLUMNS);
    for (size_t i = 0; i < data.specimens.count; i++) {
        const specimen *thing = (const specimen *)data.specimens.items + i;
        if (stroke_is_wanted(thing, run->only))
            race_object(run, &data, thing, &sheet);
    }
    table_mean(&sheet);
    stroke_data_free(&data);
    return true;
}
