#include "tests/audit/throw_harness.h"

#include <stddef.h>
#include <string.h>
#include <time.h>

#include "collision/geometry/tolerance.h"
#include "collision/object/object_sweep.h"
#include "tests/audit/must.h"

enum { TRACED_CORNERS = 8 };

static solid shape_from(const source_mesh *mesh) {
    source_part whole = {0, mesh->triangle_count, COLLIDER_MESH};
    return solid_build(&(scene_description){.geometry = *mesh, .parts = &whole, .part_count = 1},
                       (double[3]){0}, false);
}

yard *yard_open(scene_description *description) {
    yard *ground = must(calloc(1, sizeof *ground));
    ground->dt = 1.0F / 60;
    ground->shapes = must(calloc(description->object_mesh_count, sizeof(solid)));
    ground->checked = must(calloc(description->object_count, sizeof(pose)));
    for (size_t i = 0; i < description->object_mesh_count; i++)
        ground->shapes[i] = shape_from(&description->object_meshes[i]);
    failure error;
    if (!site_open(&ground->place, description, &error) ||
        !contents_open(&ground->things, ground->place.loaded))
        abort();
    for (uint32_t i = 0; i < ground->things.all.object_count; i++)
        ground->checked[i] = ground->things.all.objects[i].pose;
    return ground;
}

void yard_close(yard *ground) {
    for (size_t i = 0; i < ground->place.loaded->description.object_mesh_count; i++)
        solid_free(&ground->shapes[i]);
    contents_close(&ground->things);
    site_close(&ground->place);
    free(ground->shapes);
    free(ground->checked);
    free(ground);
}

static vec3 origin_of(const yard *ground) {
    const double *origin = ground->place.loaded->origin;
    return (vec3){(float)origin[0], (float)origin[1], (float)origin[2]};
}

bool yard_launch(yard *ground, uint32_t object, pose from, vec3 velocity, vec3 spin) {
    contents *things = &ground->things;
    from.position = vec_sub(from.position, origin_of(ground));
    if (cargo_overlap(things->all, object, from, &(grid_cache){0}) != OVERLAP_NONE)
        return false;
    contents_take(things, &(step_event){.kind = EVENT_GRAB, .slot = object});
    object_move(things->all, object, from);
    ground->checked[object - 1] = from;
    object_at(things->all, object)->velocity = velocity;
    object_at(things->all, object)->spin = spin;
    contents_release(things, &(step_event){.kind = EVENT_RELEASE, .slot = object}, from.position);
    ground->throws++;
    return true;
}

pose yard_pose(const yard *ground, uint32_t object) {
    pose at = object_at(ground->things.all, object)->pose;
    return (pose){vec_add(at.position, origin_of(ground)), at.rotation};
}

// One corner's chord may cut an edge that the object slid round, but not those of them all.
static bool leapt(const yard *ground, const solid *shape, pose from, pose to) {
    for (size_t i = 0; i < TRACED_CORNERS; i++) {
        const face3 *face = (face3 *)shape->faces.items + i * shape->faces.count / TRACED_CORNERS;
        vec3 corner = point_to_vec(face->corner[i % 3]);
        if (solid_cast(&ground->place.for_heads, point_of_vec(pose_apply(from, corner)),
                       point_of_vec(pose_apply(to, corner)), 0)
                .share > 1)
            return false;
    }
    return true;
}

static bool has_crossed(const yard *ground, uint32_t id) {
    collision_world all = ground->things.all;
    const object_state *object = object_at(all, id);
    const solid *shape = &ground->shapes[object->shape];
    for (const object_state *other = all.objects; other < all.objects + all.object_count; other++)
        if (other != object &&
            vec_distance(other->centre, object->centre) < other->radius + object->radius &&
            solid_cuts(&ground->shapes[other->shape], shape,
                       pose_relative(other->pose, object->pose)))
            return true;
    return solid_cuts(&ground->place.for_heads, shape, object->pose) ||
           leapt(ground, shape, ground->checked[id - 1], object->pose);
}

double yard_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void yard_step(yard *ground) {
    contents *things = &ground->things;
    things->events.count = 0;
    things->stamp++;
    double start = yard_clock();
    contents_step(things, ground->dt);
    double work = yard_clock() - start;
    ground->work += work;
    ground->longest_work = fmax(ground->longest_work, work);
    ground->steps++;
    for (size_t i = 0; i < things->events.count; i++) {
        const step_event *event = (step_event *)things->events.items + i;
        ground->returns += event->kind == EVENT_RESPAWN;
        ground->checked[event->slot - 1] = object_at(things->all, event->slot)->pose;
    }
    for (uint32_t id = 1; id <= things->all.object_count; id++) {
        if (things->items[id - 1].changed != things->stamp)
            continue;
        ground->crossings += has_crossed(ground, id);
        ground->checked[id - 1] = object_at(things->all, id)->pose;
    }
}

double yard_settle(yard *ground) {
    int steps = 0;
    for (; !loose_at_rest(ground->things.falling) && (float)steps * ground->dt < YARD_PATIENCE;
         steps++)
        yard_step(ground);
    double seconds = (double)steps * ground->dt;
    ground->restless += !loose_at_rest(ground->things.falling);
    ground->waited += seconds;
    ground->longest_wait = fmax(ground->longest_wait, seconds);
    return seconds;
}

void yard_throw(yard *ground, vec3 from, int count) {
    random_source *random = &ground->random;
    for (int done = 0; done < count;) {
        ground->dt = (float[]){1.0F / 60, 1.0F / 90, 1.0F / 60, 1.0F / 30, 1.0F / 50}[done % 5];
        vec3 at = vec_add(from, random_point(random, 0.3F));
        pose start = {at, random_rotation(random)};
        vec3 way = random_direction(random);
        float speed = done % 3 ? random_between(random, 2, 20) : 20;
        if (!yard_launch(ground, 1 + (uint32_t)done % ground->things.all.object_count, start,
                         vec_scale(way, speed), random_point(random, THROW_MAX_SPIN / 2)))
            continue;
        yard_settle(ground);
        done++;
    }
}

void yard_heap(yard *ground, vec3 base) {
    vec3 still = {0, 0, 0};
    for (uint32_t id = 1; id <= ground->things.all.object_count; id++) {
        do
            base.y += 0.1F;
        while (
            !yard_launch(ground, id, (pose){base, random_rotation(&ground->random)}, still, still));
    }
    yard_settle(ground);
}

int yard_report(yard *ground, const char *title) {
    printf("%s: %d throws, %d crossings, %d restless, %d returned; asleep after %.1f s a throw, "
           "%.1f s at most; a step takes %.3f ms, %.1f ms at most\n",
           title, ground->throws, ground->crossings, ground->restless, ground->returns,
           ground->waited / ground->throws, ground->longest_wait,
           1000 * ground->work / ground->steps, 1000 * ground->longest_work);
    fflush(stdout);
    int faults = ground->crossings + ground->restless;
    memset(&ground->throws, 0, sizeof *ground - offsetof(yard, throws));
    return faults;
}
