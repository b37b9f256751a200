#include "tests/audit/throw_harness.h"

#include <stddef.h>
#include <string.h>
#include <time.h>

#include "collision/geometry/tolerance.h"
#include "collision/object/object_sweep.h"
#include "tests/audit/must.h"
#include "world/handling.h"

enum { TRACED_CORNERS = 8 };

static solid shape_from(const source_mesh *mesh) {
    source_part whole = {.triangle_count = mesh->triangle_count, .collider = COLLIDER_MESH};
    return solid_build(&(scene_description){.geometry = *mesh, .parts = &whole, .part_count = 1},
                       (double[3]){0}, false);
}

throw_harness *harness_open(scene_description *description) {
    throw_harness *harness = must(calloc(1, sizeof *harness));
    harness->dt = 1.0F / 60;
    harness->shapes = must(calloc(description->object_mesh_count, sizeof(solid)));
    harness->checked = must(calloc(description->object_count, sizeof(pose)));
    for (size_t i = 0; i < description->object_mesh_count; i++)
        harness->shapes[i] = shape_from(&description->object_meshes[i]);
    failure error;
    if (!audit_scene_open(&harness->audited, description, &error) ||
        !objects_open(&harness->objects, harness->audited.loaded))
        abort();
    for (uint32_t i = 0; i < harness->objects.collision.object_count; i++)
        harness->checked[i] = harness->objects.collision.objects[i].pose;
    return harness;
}

void harness_close(throw_harness *harness) {
    for (size_t i = 0; i < harness->audited.loaded->description.object_mesh_count; i++)
        solid_free(&harness->shapes[i]);
    objects_close(&harness->objects);
    audit_scene_close(&harness->audited);
    free(harness->shapes);
    free(harness->checked);
    free(harness);
}

static vec3 origin_of(const throw_harness *harness) {
    const double *origin = harness->audited.loaded->origin;
    return (vec3){(float)origin[0], (float)origin[1], (float)origin[2]};
}

bool harness_launch(throw_harness *harness, uint32_t object, pose from, vec3 velocity, vec3 spin) {
    world_objects *objects = &harness->objects;
    from.position = vec_sub(from.position, origin_of(harness));
    if (object_overlap(&objects->collision, object, from, &(grid_cache){0}) != OVERLAP_NONE)
        return false;
    handling_take(objects, &(step_event){.kind = EVENT_GRAB, .slot = object});
    object_move(&objects->collision, object, from);
    harness->checked[object - 1] = from;
    object_at(&objects->collision, object)->velocity = velocity;
    object_at(&objects->collision, object)->spin = spin;
    handling_release(objects, &(step_event){.kind = EVENT_RELEASE, .slot = object}, from.position);
    harness->throws++;
    return true;
}

pose harness_pose(const throw_harness *harness, uint32_t object) {
    pose at = object_at(&harness->objects.collision, object)->pose;
    return (pose){vec_add(at.position, origin_of(harness)), at.rotation};
}

// One corner's chord may cut an edge that the object slid round, but not those of them all.
static bool leapt(const throw_harness *harness, const solid *shape, pose from, pose to) {
    for (size_t i = 0; i < TRACED_CORNERS; i++) {
        const face3 *face = (face3 *)shape->faces.items + i * shape->faces.count / TRACED_CORNERS;
        vec3 corner = point_to_vec(face->corner[i % 3]);
        if (solid_cast(&harness->audited.for_heads, point_of_vec(pose_apply(from, corner)),
                       point_of_vec(pose_apply(to, corner)), 0)
                .share > 1)
            return false;
    }
    return true;
}

static bool has_crossed(const throw_harness *harness, uint32_t id) {
    collision_world collision = harness->objects.collision;
    const object_state *object = object_at(&collision, id);
    const solid *shape = &harness->shapes[object->shape];
    for (const object_state *other = collision.objects;
         other < collision.objects + collision.object_count; other++)
        if (other != object &&
            vec_distance(other->centre, object->centre) < other->radius + object->radius &&
            solid_cuts(&harness->shapes[other->shape], shape,
                       pose_relative(other->pose, object->pose)))
            return true;
    return solid_cuts(&harness->audited.for_heads, shape, object->pose) ||
           leapt(harness, shape, harness->checked[id - 1], object->pose);
}

double harness_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void harness_step(throw_harness *harness) {
    world_objects *objects = &harness->objects;
    objects->events.count = 0;
    objects->stamp++;
    double start = harness_clock();
    dynamics_step(objects->dynamics, harness->dt, NULL);
    objects_follow_zones(objects);
    double work = harness_clock() - start;
    harness->work += work;
    harness->longest_work = fmax(harness->longest_work, work);
    harness->steps++;
    for (size_t i = 0; i < objects->events.count; i++) {
        const step_event *event = (step_event *)objects->events.items + i;
        harness->returns += event->kind == EVENT_RESPAWN;
        harness->checked[event->slot - 1] = object_at(&objects->collision, event->slot)->pose;
    }
    for (uint32_t id = 1; id <= objects->collision.object_count; id++) {
        if (objects->infos[id - 1].changed != objects->stamp)
            continue;
        harness->crossings += has_crossed(harness, id);
        harness->checked[id - 1] = object_at(&objects->collision, id)->pose;
    }
}

double harness_settle(throw_harness *harness) {
    int steps = 0;
    for (; !dynamics_at_rest(harness->objects.dynamics) &&
           (float)steps * harness->dt < HARNESS_PATIENCE;
         steps++)
        harness_step(harness);
    double seconds = (double)steps * harness->dt;
    harness->restless += !dynamics_at_rest(harness->objects.dynamics);
    harness->waited += seconds;
    harness->longest_wait = fmax(harness->longest_wait, seconds);
    return seconds;
}

void harness_throw(throw_harness *harness, vec3 from, int count) {
    random_source *random = &harness->random;
    for (int done = 0; done < count;) {
        harness->dt = (float[]){1.0F / 60, 1.0F / 90, 1.0F / 60, 1.0F / 30, 1.0F / 50}[done % 5];
        vec3 at = vec_add(from, random_point(random, 0.3F));
        pose start = {at, random_rotation(random)};
        vec3 way = random_direction(random);
        float speed = done % 3 ? random_between(random, 2, 20) : 20;
        if (!harness_launch(harness, 1 + (uint32_t)done % harness->objects.collision.object_count,
                            start, vec_scale(way, speed), random_point(random, THROW_MAX_SPIN / 2)))
            continue;
        harness_settle(harness);
        done++;
    }
}

void harness_heap(throw_harness *harness, vec3 base) {
    vec3 still = {0, 0, 0};
    for (uint32_t id = 1; id <= harness->objects.collision.object_count; id++) {
        do
            base.y += 0.1F;
        while (!harness_launch(harness, id, (pose){base, random_rotation(&harness->random)}, still,
                               still));
    }
    harness_settle(harness);
}

int harness_report(throw_harness *harness, const char *title) {
    printf("%s: %d throws, %d crossings, %d restless, %d returned; asleep after %.1f s a throw, "
           "%.1f s at most; a step takes %.3f ms, %.1f ms at most\n",
           title, harness->throws, harness->crossings, harness->restless, harness->returns,
           harness->waited / harness->throws, harness->longest_wait,
           1000 * harness->work / harness->steps, 1000 * harness->longest_work);
    fflush(stdout);
    int faults = harness->crossings + harness->restless;
    memset(&harness->throws, 0, sizeof *harness - offsetof(throw_harness, throws));
    return faults;
}
