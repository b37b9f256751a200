#include "scene/bake/heading.h"

#include "collision/walk/body.h"
#include "scene/reach/faces.h"
#include "scene/reach/indoors.h"
#include "scene/reach/nav_grid.h"

enum { HEADINGS = 16, RAYS = 4 * HEADINGS, FAN = 5 }; // FAN rays to each side are in view.

#define VIEW_RANGE 24.0F
#define WALK_RANGE 30.0F
#define STRIDE 0.25F
#define FALL_STEP 0.1F // Seconds.
#define MOST_DROP 1.0F
#define TOWARD_THE_MIDDLE 0.3F // Of the scene. It decides between views that are much alike.

float heading_longest_view(const baked_scene *baked, vec3 feet) {
    int best = 0;
    float longest = 0;
    for (int eighth = 0; eighth < 8; eighth++) {
        float view = indoors_view(baked, feet, indoors_heading(eighth), VIEW_RANGE);
        if (view > longest) {
            longest = view;
            best = eighth;
        }
    }
    return (float)best * VEC_PI / 4;
}

static vec3 direction_of(float yaw) {
    return quat_rotate(quat_about((vec3){0, 1, 0}, yaw), (vec3){0, 0, -1});
}

// The share of WALK_RANGE that the stick can be held forward before a fall.
static float safe_share(const baked_scene *baked, vec3 feet, vec3 direction) {
    body_cache cache = {0};
    body_space space = {.baked = baked, .cache = &cache};
    body walker;
    body_place(&walker, &space, feet);
    body_resize(&walker, &space, NAV_UPRIGHT_HEIGHT);
    for (int stride = 0; (float)stride * STRIDE < WALK_RANGE; stride++) {
        float from = walker.feet.y;
        bool moved = body_walk(&walker, &space, vec_scale(direction, STRIDE)) > STRIDE / 20;
        for (int i = 0; i < 20 && !walker.grounded; i++)
            body_fall(&walker, &space, FALL_STEP);
        if (walker.feet.y < from - MOST_DROP)
            return (float)stride * STRIDE / WALK_RANGE;
        if (!moved && stride > 0)
            break;
    }
    return 1;
}

// What is seen counts by the root of its distance, and the empty sky for nothing. Low things count
// where there is nothing above them.
static float depth_of(const baked_scene *baked, region inner, vec3 feet, vec3 direction) {
    static const struct { float height, weight; } LOOKS[] = {{1.5F, 1}, {0.7F, 0.7F}, {0.1F, 0.5F}};
    for (size_t i = 0; i < sizeof LOOKS / sizeof *LOOKS; i++) {
        mesh_hit hit;
        if (faces_ray(baked, vec_raise(feet, LOOKS[i].height), direction, 10 * VIEW_RANGE, &hit) &&
            region_overlaps(inner, region_around(hit.point, hit.point, 0.1F)))
            return LOOKS[i].weight * sqrt_f(min_f(hit.distance, VIEW_RANGE));
    }
    return 0;
}

float heading_inward(const baked_scene *baked, region inner, vec3 feet) {
    vec3 inward = vec_limit(vec_level(vec_sub(vec_lerp(inner.low, inner.high, 0.5F), feet)), 1);
    float depths[RAYS], best_yaw = 0, best = -1e30F;
    for (int ray = 0; ray < RAYS; ray++)
        depths[ray] = depth_of(baked, inner, feet, direction_of((float)ray * 2 * VEC_PI / RAYS));
    for (int ahead = 0; ahead < RAYS; ahead += RAYS / HEADINGS) {
        float yaw = (float)ahead * 2 * VEC_PI / RAYS, score = 0;
        for (int side = -FAN; side <= FAN; side++)
            score += depths[(ahead + side + RAYS) % RAYS] * (FAN + 1 - abs_f((float)side)) /
                     ((FAN + 1) * (FAN + 1));
        // A fall that is far off matters little, since all open ground ends somewhere.
        float risk = 1 - safe_share(baked, feet, direction_of(yaw));
        score -= 6 * risk * risk;
        score += TOWARD_THE_MIDDLE * vec_dot(direction_of(yaw), inward);
        if (score > best + 1e-3F) {
            best = score;
            best_yaw = yaw;
        }
    }
    return best_yaw;
}
