#include "server/storage/scene_picture.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "scene/reach/faces.h"
#include "server/runtime/memory.h"

// Each pixel is the mean of SAMPLES by SAMPLES.
enum { WIDTH = 480, HEIGHT = 360, SAMPLES = 2, COLUMNS = WIDTH * SAMPLES, ROWS = HEIGHT * SAMPLES };

// In metres from the spawn's feet.
#define REACH 80.0F
#define DEPTH 6.0F
#define HEAD 1.5F
#define CUT 2.3F
#define HIGHEST_CEILING 20.0F

#define MARGIN 0.94F      // The share of the picture that the scene may fill.
#define EDGE_SAMPLES 5.0F // A step in depth of this many samples' widths is drawn as a line.

typedef enum { SURFACE_NONE, SURFACE_FLOOR, SURFACE_WALL, SURFACE_OBJECT } surface;

typedef struct {
    float nearness;
    uint8_t surface, light;
} sample;

typedef struct {
    region shown;
    vec3 right, up, back; // Of the camera.
    pose placed;          // Of the triangles that are being visited.
    bool of_object;
    region seen; // In the camera's frame.
    float scale; // Samples a metre.
    sample *samples;
} canvas;

static vec3 to_camera(const canvas *canvas, vec3 point) {
    return (vec3){vec_dot(point, canvas->right), vec_dot(point, canvas->up),
                  vec_dot(point, canvas->back)};
}

// ---- Triangles

// A triangle that six planes have cut has up to nine corners, and rounding may add more.
enum { MOST_CORNERS = 16 };

typedef struct {
    vec3 corner[MOST_CORNERS];
    int count;
} polygon;

// Keeps what lies no further along `normal` than `limit`.
static polygon clip(const polygon *whole, vec3 normal, float limit) {
    polygon kept = {.count = 0};
    for (int i = 0; i < whole->count && kept.count + 2 <= MOST_CORNERS; i++) {
        vec3 from = whole->corner[i], to = whole->corner[(i + 1) % whole->count];
        float before = vec_dot(from, normal) - limit, after = vec_dot(to, normal) - limit;
        if (before <= 0)
            kept.corner[kept.count++] = from;
        if ((before <= 0) != (after <= 0))
            kept.corner[kept.count++] = vec_lerp(from, to, before / (before - after));
    }
    return kept;
}

// The part of a face that is shown, in the camera's frame.
static polygon shown_part(const canvas *canvas, const face *found) {
    static const vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    face placed;
    for (int i = 0; i < 3; i++)
        placed.corner[i] = pose_apply(canvas->placed, found->corner[i]);
    polygon part = {{placed.corner[0], placed.corner[1], placed.corner[2]}, 3};
    for (int i = region_contains(canvas->shown, face_extent(&placed)) ? 3 : 0; i < 3; i++) {
        part = clip(&part, AXES[i], vec_dot(canvas->shown.high, AXES[i]));
        part = clip(&part, vec_scale(AXES[i], -1), -vec_dot(canvas->shown.low, AXES[i]));
    }
    for (int i = 0; i < part.count; i++)
        part.corner[i] = to_camera(canvas, part.corner[i]);
    return part;
}

// Level ground may go on for ever, so it counts only where nothing stands on it.
static bool measure_upright(const face *found, void *context) {
    canvas *canvas = context;
    polygon part = abs_f(found->normal.y) < 0.9F ? shown_part(canvas, found) : (polygon){0};
    for (int i = 0; i < part.count; i++)
        canvas->seen = region_with(canvas->seen, part.corner[i]);
    return true;
}

static bool measure_any(const face *found, void *context) {
    return measure_upright(
        &(face){{found->corner[0], found->corner[1], found->corner[2]}, {0, 0, 0}}, context);
}

// The corners are in samples. It goes by rows, so a long thin triangle costs no more than its area.
static void fill(sample *samples, const vec3 corner[3], sample paint) {
    vec3 slope = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
    if (abs_f(slope.z) < 1e-6F)
        return;
    float top = clamp_f(min_f(corner[0].y, min_f(corner[1].y, corner[2].y)), 0, ROWS);
    float bottom = clamp_f(max_f(corner[0].y, max_f(corner[1].y, corner[2].y)), -1, ROWS - 1);
    for (int row = (int)ceilf(top); (float)row <= bottom; row++) {
        float y = (float)row, left = INFINITY, right = -INFINITY;
        for (int i = 0; i < 3; i++) {
            vec3 from = corner[i], to = corner[(i + 1) % 3];
            if ((from.y <= y) == (to.y <= y))
                continue;
            float x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            left = min_f(left, x);
            right = max_f(right, x);
        }
        right = min_f(right, COLUMNS - 1);
        for (int column = (int)ceilf(clamp_f(left, 0, COLUMNS)); (float)column <= right; column++) {
            paint.nearness =
                corner[0].z -
                (slope.x * ((float)column - corner[0].x) + slope.y * (y - corner[0].y)) / slope.z;
            sample *there = &samples[row * COLUMNS + column];
            if (!there->surface || paint.nearness > there->nearness)
                *there = paint;
        }
    }
}

static bool draw_face(const face *found, void *context) {
    static const vec3 LIGHT = {-0.45F, 0.75F, 0.48F}; // In the camera's frame.
    const canvas *canvas = context;
    polygon part = shown_part(canvas, found);
    vec3 normal = quat_rotate(canvas->placed.rotation, found->normal);
    surface kind = abs_f(normal.y) > 0.7F ? SURFACE_FLOOR : SURFACE_WALL;
    normal = to_camera(canvas, normal);
    float lit = vec_dot(vec_scale(normal, normal.z < 0 ? -1 : 1), LIGHT);
    sample paint = {.surface = (uint8_t)(canvas->of_object ? SURFACE_OBJECT : kind),
                    .light = (uint8_t)(165 + 90 * clamp_f(lit, -0.5F, 1))};
    vec3 middle = vec_lerp(canvas->seen.low, canvas->seen.high, 0.5F);
    for (int i = 0; i < part.count; i++) {
        vec3 at = vec_scale(vec_sub(part.corner[i], middle), canvas->scale);
        part.corner[i] = (vec3){COLUMNS / 2.0F + at.x, ROWS / 2.0F - at.y, at.z};
    }
    for (int i = 2; i < part.count; i++)
        fill(canvas->samples, (vec3[]){part.corner[0], part.corner[i - 1], part.corner[i]}, paint);
    return true;
}

static void visit_faces(const scene *scene, canvas *canvas, face_visitor *visit) {
    static const region EVERYWHERE = {{-1e30F, -1e30F, -1e30F}, {1e30F, 1e30F, 1e30F}};
    const baked_scene *baked = scene->baked;
    canvas->placed = POSE_IDENTITY;
    canvas->of_object = false;
    faces_under(baked, baked->fine_root, canvas->shown, visit, canvas);
    canvas->of_object = true;
    for (size_t i = 0; i < scene->description.object_count; i++) {
        const source_object *object = &scene->description.objects[i];
        canvas->placed = scene_pose(scene, object->placement.position, object->placement.rotation);
        if (!object->absent && scene->description.object_meshes[object->mesh].triangle_count)
            faces_under(baked, baked_shape(baked, (uint32_t)object->mesh)->root, EVERYWHERE, visit,
                        canvas);
    }
}

// ---- The view

static canvas choose_view(const scene *scene) {
    static const float TURN = 0.6F, TILT = 0.85F; // From behind the spawn, and from level.
    spawn_point spawn = baked_spawn(scene->baked, 0);
    mesh_hit ceiling;
    bool indoors = faces_ray(scene->baked, vec_raise(spawn.feet, HEAD), (vec3){0, 1, 0},
                             HIGHEST_CEILING, &ceiling);
    float top = indoors ? min_f(CUT, HEAD + 0.9F * ceiling.distance) : REACH;
    float yaw = roundf(spawn.yaw / (VEC_PI / 2)) * (VEC_PI / 2) + TURN;
    canvas canvas = {.shown = {vec_sub(spawn.feet, (vec3){REACH, DEPTH, REACH}),
                               vec_add(spawn.feet, (vec3){REACH, top, REACH})},
                     .right = {cosf(yaw), 0, -sinf(yaw)},
                     .back = {sinf(yaw) * cosf(TILT), sinf(TILT), cosf(yaw) * cosf(TILT)},
                     .seen = REGION_EMPTY};
    canvas.up = vec_cross(canvas.back, canvas.right);
    visit_faces(scene, &canvas, measure_upright);
    if (canvas.seen.low.x > canvas.seen.high.x)
        visit_faces(scene, &canvas, measure_any);
    vec3 feet = to_camera(&canvas, spawn.feet);
    canvas.seen = region_union(canvas.seen, region_around(feet, feet, 1));
    vec3 size = vec_sub(canvas.seen.high, canvas.seen.low);
    canvas.scale = MARGIN * min_f(COLUMNS / size.x, ROWS / size.y);
    return canvas;
}

// ---- The PNG

// Whether a neighbour lies well behind where the surface would have gone on.
static bool is_edge(const sample *samples, int column, int row) {
    if (!column || !row || column == COLUMNS - 1 || row == ROWS - 1)
        return false;
    const sample *here = &samples[row * COLUMNS + column];
    for (int step = 1; step <= COLUMNS; step += COLUMNS - 1)
        if (!here[step].surface || !here[-step].surface ||
            2 * here->nearness - here[step].nearness - here[-step].nearness > EDGE_SAMPLES)
            return true;
    return false;
}

static void blend_pixel(const sample *samples, int x, int y, uint8_t out[4]) {
    static const uint8_t COLOURS[][3] = {[SURFACE_FLOOR] = {196, 208, 220},
                                         [SURFACE_WALL] = {255, 250, 240},
                                         [SURFACE_OBJECT] = {255, 150, 50}};
    unsigned sum[3] = {0}, covered = 0;
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        int column = x * SAMPLES + i % SAMPLES, row = y * SAMPLES + i / SAMPLES;
        sample here = samples[row * COLUMNS + column];
        if (!here.surface)
            continue;
        unsigned light = is_edge(samples, column, row) ? here.light / 4U : here.light;
        for (int channel = 0; channel < 3; channel++)
            sum[channel] += COLOURS[here.surface][channel] * light;
        covered++;
    }
    for (int channel = 0; channel < 3 && covered; channel++)
        out[channel] = (uint8_t)(sum[channel] / (255 * covered));
    out[3] = (uint8_t)(255 * covered / (SAMPLES * SAMPLES));
}

static void add_chunk(byte_buffer *png, const char type[4], const void *bytes, size_t size) {
    memory_append(png, &(uint32_t){htonl((uint32_t)size)}, 4);
    size_t start = png->size;
    memory_append(png, type, 4);
    memory_append(png, bytes, size);
    memory_append(png, &(uint32_t){htonl((uint32_t)crc32_z(0, png->bytes + start, size + 4))}, 4);
}

static byte_buffer encode(const sample *samples) {
    enum { ROW_BYTES = 1 + 4 * WIDTH, BYTES = HEIGHT * ROW_BYTES, LEVEL = 3, RGBA = 6 };
    uint8_t *rows = memory_zeroed(BYTES, 1); // Each starts with its filter, which is none.
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            blend_pixel(samples, x, y, &rows[y * ROW_BYTES + 1 + 4 * x]);
    uLongf size = compressBound(BYTES);
    uint8_t *packed = memory_zeroed(size, 1);
    memory_require(compress2(packed, &size, rows, BYTES, LEVEL) == Z_OK);
    const uint8_t header[13] = {0, 0,           WIDTH >> 8,   WIDTH & 255, 0,
                                0, HEIGHT >> 8, HEIGHT & 255, 8,           RGBA};
    byte_buffer png = {0};
    memory_print(&png, "\x89PNG\r\n\x1A\n");
    add_chunk(&png, "IHDR", header, sizeof header);
    add_chunk(&png, "IDAT", packed, size);
    add_chunk(&png, "IEND", "", 0);
    free(packed);
    free(rows);
    return png;
}

byte_buffer scene_picture_draw(const scene *scene) {
    canvas canvas = choose_view(scene);
    canvas.samples = memory_zeroed((size_t)COLUMNS * ROWS, sizeof(sample));
    visit_faces(scene, &canvas, draw_face);
    byte_buffer png = encode(canvas.samples);
    free(canvas.samples);
    return png;
}
