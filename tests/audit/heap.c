#include "tests/audit/heap.h"

#include <string.h>

#include "collision/hand/tracking/skeleton.h"
#include "tests/audit/must.h"
#include "tests/audit/shapes.h"
#include "tests/support/random.h"
#include "world/commands.h"

#define TOOL_LENGTH 0.25F
#define STIR_RADIUS 0.035F
#define STIR_DEPTH 0.015F // The tip aims this far over the floor.

enum { CHUTE = 1, PLACES_TRIED = 12, REACH_TICKS = 60 };

void heap_bolt(list *mesh) {
    mesh_cylinder(mesh, (vec3){0, -0.0282F, 0}, 0.0098F, 0.0064F, 6, true);
    mesh_cylinder(mesh, (vec3){0, -0.0218F, 0}, 0.005F, 0.05F, 10, true);
}

void heap_ring(list *mesh, float inner, float outer, float height, int sides) {
    const float radii[4] = {inner, outer, outer, inner};
    for (int i = 0; i < 4 * sides; i++) {
        vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int corner = (i + k / 2) % 4;
            float angle = 2 * VEC_PI * (float)((i / 4 + k % 2) % sides) / (float)sides;
            at[k] = (vec3){radii[corner] * cosf(angle), (corner < 2 ? -height : height) / 2,
                           radii[corner] * sinf(angle)};
        }
        triangles_add(mesh, (triangle){{at[0], at[1], at[2]}});
        triangles_add(mesh, (triangle){{at[1], at[3], at[2]}});
    }
}

void heap_nut(list *mesh) {
    heap_ring(mesh, 0.0062F, 0.0098F, 0.008F, 6);
}

void heap_washer(list *mesh) {
    heap_ring(mesh, 0.0053F, 0.01F, 0.002F, 16);
}

typedef struct {
    vec3 centre;
    float radius;
} sphere;

static sphere sphere_of(const list *mesh) {
    const triangle *faces = mesh->items;
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < 3 * mesh->count; i++)
        extent = region_with(extent, faces[i / 3].corner[i % 3]);
    sphere around = {vec_lerp(extent.low, extent.high, 0.5F), 0};
    for (size_t i = 0; i < 3 * mesh->count; i++)
        around.radius =
            max_f(around.radius, vec_distance(faces[i / 3].corner[i % 3], around.centre) + 0.001F);
    return around;
}

// The lowest of a few random places on top of those so far.
static vec3 find_place(const sphere *placed, uint32_t count, float radius, vec3 bin,
                       random_source *random) {
    vec3 best = {0, 1e9F, 0};
    for (int i = 0; i < PLACES_TRIED; i++) {
        vec3 at = random_point(random, 1);
        at = (vec3){at.x * (bin.x / 2 - radius), radius, at.z * (bin.z / 2 - radius)};
        for (const sphere *other = placed; other < placed + count; other++) {
            float reach = radius + other->radius;
            float square = reach * reach - vec_length2(vec_level(vec_sub(at, other->centre)));
            at.y = square > 0 ? max_f(at.y, other->centre.y + sqrt_f(square)) : at.y;
        }
        best = at.y < best.y ? at : best;
    }
    return best;
}

static float place_objects(const heap_plan *plan, pose *poses) {
    random_source random = {plan->seed};
    sphere *placed = must(calloc(plan->count, sizeof *placed));
    float top = 0;
    for (uint32_t i = 0; i < plan->count; i++) {
        sphere own = sphere_of(&plan->kinds.objects[i % plan->kinds.object_count].mesh);
        placed[i] = (sphere){find_place(placed, i, own.radius, plan->bin, &random), own.radius};
        quat rotation = random_rotation(&random);
        poses[i] = (pose){
            vec_sub(vec_add(HEAP_FLOOR, placed[i].centre), quat_rotate(rotation, own.centre)),
            rotation};
        top = max_f(top, placed[i].centre.y + own.radius);
    }
    free(placed);
    return top;
}

static void add_walls(list *mesh, vec3 bin, float from, float to) {
    vec3 corner = vec_add(HEAP_FLOOR, (vec3){-bin.x / 2, from, -bin.z / 2});
    const vec3 sides[4] = {{bin.x, 0, 0}, {0, 0, bin.z}, {-bin.x, 0, 0}, {0, 0, -bin.z}};
    for (int wall = 0; wall < 4; wall++) {
        mesh_sheet(mesh, corner, sides[wall], (vec3){0, to - from, 0}, 1);
        corner = vec_add(corner, sides[wall]);
    }
}

static vec3 tool_grip(const heap_plan *plan) {
    return vec_raise(HEAP_FLOOR, plan->bin.y + TOOL_LENGTH);
}

// The objects share their kinds' meshes. After them comes the tool, which waits aside.
static scene_description describe(heap *heap) {
    heap_plan *plan = &heap->plan;
    scene_builder *builder = &plan->kinds;
    size_t kinds = builder->object_count;
    vec3 bin = plan->bin;
    mesh_sheet(&builder->statics, (vec3){-5, 0, -5}, (vec3){0, 0, 10}, (vec3){10, 0, 0}, 1);
    mesh_sheet(&builder->statics, vec_add(HEAP_FLOOR, (vec3){-bin.x / 2, 0, -bin.z / 2}),
               (vec3){0, 0, bin.z}, (vec3){bin.x, 0, 0}, 1);
    add_walls(&builder->statics, bin, 0, bin.y);
    builder_part(builder, CHUTE, false);
    add_walls(&builder->statics, bin, bin.y, bin.y + heap->column);
    builder->spawn = (vec3){0, 0, bin.z / 2};
    mesh_cylinder(builder_object(builder, (vec3){2, 1, 0}), (vec3){0, -TOOL_LENGTH, 0}, 0.006F,
                  TOOL_LENGTH + 0.05F, 12, true);
    scene_description description = builder_describe(builder);
    builder_free(builder);
    source_object *objects = must(calloc(plan->count + 1, sizeof *objects));
    for (uint32_t i = 0; i < plan->count; i++) {
        pose at = heap->checked[i];
        objects[i] = description.objects[i % kinds];
        objects[i].name = must(strdup("part"));
        objects[i].push = true;
        objects[i].placement =
            (placement){.position = {at.position.x, at.position.y, at.position.z},
                        .rotation = {at.rotation.x, at.rotation.y, at.rotation.z, at.rotation.w}};
    }
    objects[plan->count] = description.objects[kinds];
    for (size_t i = 0; i < kinds; i++)
        free(description.objects[i].name);
    free(description.objects);
    description.objects = objects;
    description.object_count = plan->count + 1;
    return description;
}

static void put(heap *heap, uint32_t id, vec3 at, bool falls) {
    object_placement placement = {.position = {at.x, at.y, at.z}, .falls = falls};
    if (command_move(heap->world, (object_id)id, &placement) != COMMAND_DONE)
        abort();
    world_collect(heap->world);
}

heap heap_open(heap_plan plan) {
    heap made = {.plan = plan, .checked = must(calloc(plan.count, sizeof(pose)))};
    made.column = place_objects(&plan, made.checked);
    scene_description description = describe(&made);
    failure error;
    if (!audit_scene_open(&made.audited, &description, &error))
        abort();
    made.world = must(world_create(made.audited.loaded));
    for (uint32_t id = plan.count; id > 0; id--)
        put(&made, id, made.checked[id - 1].position, true);
    heap_poses(&made, made.checked);
    return made;
}

void heap_close(heap *heap) {
    world_free(heap->world);
    audit_scene_close(&heap->audited);
    free(heap->checked);
}

void heap_start_stirring(heap *heap) {
    command_layer(heap->world, CHUTE, false, &(layer_blocker){0});
    world_collect(heap->world);
    if (heap->plan.stir == STIR_BY_TOOL)
        put(heap, heap->plan.count + 1, tool_grip(&heap->plan), false);
    heap->user = world_join(heap->world, (join_options){0});
    for (int tick = 0; tick < REACH_TICKS; tick++) {
        heap_prepare_tick(heap);
        world_step(heap->world, HEAP_TICK);
    }
}

void heap_prepare_tick(heap *heap) {
    if (!heap->user)
        return;
    float time = (float)heap->stirred_ticks++ * HEAP_TICK;
    float reach = clamp_f(time / (REACH_TICKS * HEAP_TICK) * 2 - 1, 0, 1);
    float angle = 2 * VEC_PI * time;
    vec3 tip =
        vec_lerp((vec3){0, heap->plan.bin.y, 0},
                 (vec3){STIR_RADIUS * cosf(angle), STIR_DEPTH, STIR_RADIUS * sinf(angle)}, reach);
    tip = vec_sub(vec_add(tip, HEAP_FLOOR), (vec3){0, 0, heap->plan.bin.z / 2});
    user_input input = {
        .seq = heap->stirred_ticks, .dt = HEAP_TICK, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    hand_input *right = &input.hands[HAND_RIGHT];
    if (heap->plan.stir == STIR_BY_TOOL) {
        right->source = HAND_CONTROLLER;
        right->grip = (pose){vec_raise(tip, TOOL_LENGTH), QUAT_IDENTITY};
        right->squeeze = time > 0.2F ? 1.0F : 0;
    } else { // The fingers point down.
        right->source = HAND_BARE;
        skeleton_pose(HAND_RIGHT,
                      (pose){vec_raise(tip, 0.19F), quat_about((vec3){1, 0, 0}, -VEC_PI / 2)},
                      (float[HAND_FINGERS]){0}, right->joints);
    }
    world_submit(heap->world, heap->user, &input);
}

void heap_poses(const heap *heap, pose *poses) {
    for (uint32_t i = 0; i < heap->plan.count; i++)
        poses[i] = world_view_object(heap->world, (object_slot)(i + 1)).pose;
}

static uint32_t mesh_of(const heap *heap, uint32_t index) {
    return (uint32_t)heap->audited.loaded->description.objects[index].mesh;
}

static const solid *solid_of(const heap *heap, uint32_t index) {
    return (const solid *)heap->audited.shapes.items + mesh_of(heap, index);
}

static sphere sphere_at(const heap *heap, uint32_t index, pose at) {
    const object_shape *shape = baked_shape(heap->audited.baked, mesh_of(heap, index));
    return (sphere){pose_apply(at, shape->centre), shape->radius};
}

static bool is_in_bin(const heap *heap, vec3 point) {
    vec3 offset = vec_sub(point, HEAP_FLOOR);
    return offset.y > 0 && abs_f(offset.x) < heap->plan.bin.x / 2 &&
           abs_f(offset.z) < heap->plan.bin.z / 2;
}

// What is stirred may be flicked over the rim.
static bool cuts_scene(const heap *heap, uint32_t index, pose at) {
    if (heap->user && sphere_at(heap, index, at).centre.y + sphere_at(heap, index, at).radius >
                          HEAP_FLOOR.y + heap->plan.bin.y)
        return false; // The chute is still among the triangles.
    vec3 was = sphere_at(heap, index, heap->checked[index]).centre;
    return solid_cuts(&heap->audited.for_heads, solid_of(heap, index), at) ||
           (is_in_bin(heap, was) && was.y < HEAP_FLOOR.y + heap->plan.bin.y &&
            !is_in_bin(heap, sphere_at(heap, index, at).centre));
}

int heap_crossings(heap *heap, const pose *poses) {
    int crossings = 0;
    for (uint32_t i = 0; i < heap->plan.count; i++) {
        if (pose_equal(poses[i], heap->checked[i]))
            continue;
        sphere own = sphere_at(heap, i, poses[i]);
        bool crossed = cuts_scene(heap, i, poses[i]);
        for (uint32_t k = 0; !crossed && k < heap->plan.count; k++) {
            sphere other = sphere_at(heap, k, poses[k]);
            crossed =
                (k < i || (k > i && pose_equal(poses[k], heap->checked[k]))) &&
                vec_distance(own.centre, other.centre) < own.radius + other.radius &&
                solid_cuts(solid_of(heap, k), solid_of(heap, i), pose_relative(poses[k], poses[i]));
        }
        crossings += crossed;
    }
    memcpy(heap->checked, poses, heap->plan.count * sizeof *poses);
    return crossings;
}
