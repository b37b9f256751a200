#include "world/dynamics/manifold.h"

#define MOST_TILT 0.15F   // Radians.
#define SMALL_PIECE 0.25F // Of the first mesh's radius.
#define SAME_PATCH                                                                                 \
    0.9F // The cosine between normals. A patch is all contact in about one direction.
#define TIP_ANGLE 0.05F // The tilt, in radians, under which a patch's outer contacts are chosen.

enum { MOST_PATCHES = 8, WAY_COUNT = 9, FEW_POINTS = 4, MOST_TIPS = 4 };

static vec3 across(vec3 normal) {
    return vec_unit(vec_cross(normal, abs_f(normal.x) < 0.7F ? (vec3){0.96F, 0.2F, 0.196F}
                                                             : (vec3){0.2F, 0.96F, 0.196F}),
                    normal);
}

// Marks the nearest contact of the patch, and those that it would tip onto in eight directions.
static void keep_outer(const manifold *found, const int *patch_of, int first, bool *kept) {
    static const float WAYS[WAY_COUNT][2] = {{0, 0},        {1, 0},        {-1, 0},
                                             {0, 1},        {0, -1},       {0.7F, 0.7F},
                                             {0.7F, -0.7F}, {-0.7F, 0.7F}, {-0.7F, -0.7F}};
    const manifold_point *points = found->points;
    vec3 x = vec_scale(across(points[first].normal), TIP_ANGLE);
    vec3 y = vec_cross(points[first].normal, x);
    float least[WAY_COUNT] = {0};
    int lowest[WAY_COUNT] = {0};
    for (int i = first; i < found->count; i++) {
        vec3 offset = vec_sub(points[i].point, points[first].point);
        for (int tip = 0; patch_of[i] == first && tip < WAY_COUNT; tip++) {
            float gap = points[i].distance + WAYS[tip][0] * vec_dot(offset, x) +
                        WAYS[tip][1] * vec_dot(offset, y);
            if (i == first || gap < least[tip]) {
                least[tip] = gap;
                lowest[tip] = i;
            }
        }
    }
    for (int tip = 0; tip < WAY_COUNT; tip++)
        kept[lowest[tip]] = true;
}

static void reduce(manifold *found) {
    int firsts[MOST_PATCHES];
    int patches = 0;
    int patch_of[MANIFOLD_MOST_POINTS];
    for (int i = 0; i < found->count; i++) {
        float likeness = patches < MOST_PATCHES ? SAME_PATCH : -2;
        patch_of[i] = i;
        for (int k = 0; k < patches; k++) {
            float cosine = vec_dot(found->points[firsts[k]].normal, found->points[i].normal);
            patch_of[i] = cosine >= likeness ? firsts[k] : patch_of[i];
            likeness = max_f(likeness, cosine);
        }
        if (patch_of[i] == i && patches < MOST_PATCHES)
            firsts[patches++] = i;
    }
    bool kept[MANIFOLD_MOST_POINTS] = {0};
    for (int k = 0; k < patches; k++)
        keep_outer(found, patch_of, firsts[k], kept);
    int count = 0;
    for (int i = 0; i < found->count; i++)
        if (kept[i])
            found->points[count++] = found->points[i];
    found->count = count;
}

static void add_point(manifold *found, manifold_point added) {
    for (manifold_point *known = found->points; known < found->points + found->count; known++) {
        if (vec_length2(vec_sub(known->point, added.point)) < 4 * FINE_SKIN * FINE_SKIN &&
            vec_dot(known->normal, added.normal) > SAME_PATCH) {
            *known = added.distance < known->distance ? added : *known;
            return;
        }
    }
    if (found->count == MANIFOLD_MOST_POINTS)
        reduce(found);
    found->points[found->count++] = added;
}

typedef struct {
    manifold *found;
    const mesh_pair *meshes;
    pose at;
    matrix frame;
    list *fronts;
    bool full; // Memory has run out.
} search;

// The points of a hull that a tilt could bring as low as its lowest, in the second mesh's axes.
typedef struct {
    vec3 points[MOST_TIPS];
    int count; // One more than that stands for any greater number.
} low_points;

static low_points find_low_points(const hull *shape, quat rotation, vec3 lowest, vec3 up,
                                  float tilt) {
    low_points low = {.count = 0};
    up = quat_rotate(quat_inverse(rotation), up);
    for (uint32_t i = 0; i < shape->count && low.count <= MOST_TIPS; i++) {
        vec3 offset = vec_sub(hull_point(shape, i), lowest);
        float height = vec_dot(offset, up) - 1e-5F;
        if ((height <= 0 || height * height <= tilt * tilt * vec_length2(offset)) &&
            low.count++ < MOST_TIPS)
            low.points[low.count - 1] = quat_rotate(rotation, offset);
    }
    return low;
}

static vec3 way_out(const low_points *low, int corner) {
    vec3 sum = {0, 0, 0};
    for (int i = 0; i < low->count; i++)
        sum = vec_add(sum, vec_unit(vec_sub(low->points[corner], low->points[i]), (vec3){0, 0, 0}));
    return sum;
}

// Fills in the axes about which the first piece may tip onto another contact, and returns how many.
static int list_tips(const search *job, const hull hulls[2], const hull_gap *gap, int smaller,
                     float tilt, vec3 axes[MOST_TIPS]) {
    vec3 normal = gap->normal;
    low_points low[2];
    for (int side = 0; side < 2; side++) {
        low[side] = find_low_points(&hulls[side], side ? QUAT_IDENTITY : job->at.rotation,
                                    gap->points[side], vec_scale(normal, side ? -1 : 1), tilt);
        if (low[side].count < 2)
            return 0;
    }
    if (low[0].count == 2 && low[1].count == 2 &&
        abs_f(vec_dot(way_out(&low[0], 0), way_out(&low[1], 0))) < 0.98F)
        return 0; // Edges that cross.
    const low_points *corners = &low[low[!smaller].count == 2 ? !smaller : smaller];
    if (corners->count <= MOST_TIPS) {
        for (int i = 0; i < corners->count; i++)
            axes[i] = vec_unit(vec_cross(normal, way_out(corners, i)), normal);
        return corners->count;
    }
    axes[0] = across(normal);
    axes[1] = vec_scale(axes[0], -1);
    axes[2] = vec_cross(normal, axes[0]);
    axes[3] = vec_scale(axes[2], -1);
    return MOST_TIPS;
}

// An edge inside a flat floor would trip what slides over it. A neighbour is then nearer.
static bool is_inner_edge(const search *job, const piece_pair *pair, manifold_point met) {
    piece part = pair->pieces[1];
    if (job->meshes->roots[1] ||
        abs_f(vec_dot(packet_normal(part.source, part.lane), met.normal)) > 0.9999F)
        return false;
    vec3 own = vec_mad(met.point, met.normal, met.distance);
    float nearer = 0.999F * (met.distance + job->meshes->padding) - 1e-6F - 2e-7F * vec_length(own);
    return nearer > 0 && bvh_overlaps(&job->meshes->meshes[1], (capsule){own, own, nearer});
}

static manifold_point point_of(const search *job, const hull hulls[2], const hull_gap *gap,
                               vec3 normal) {
    vec3 own = matrix_apply(&job->frame, gap->points[0]);
    float apart = vec_dot(vec_sub(own, gap->points[1]), normal);
    return (manifold_point){vec_mad(own, normal, hulls[1].radius - apart), normal,
                            apart - hulls[0].radius - hulls[1].radius};
}

// The nearest points are too little to stand on. The others are those that are nearest when the
// first piece is lifted and tilted. Returns the side to split instead, if there is one.
static int add_contacts(const search *job, const piece_pair *pair, const hull hulls[2],
                        const hull_gap *gap) {
    manifold_point points[1 + MOST_TIPS] = {point_of(job, hulls, gap, gap->normal)};
    if (is_inner_edge(job, pair, points[0]))
        return NEITHER_SIDE;
    int count = 1;
    float sizes[2] = {piece_size(pair->pieces[0]), piece_size(pair->pieces[1])};
    float size = min_f(sizes[0], sizes[1]);
    float tilt = min_f(job->meshes->reach / size, MOST_TILT);
    vec3 axes[MOST_TIPS];
    // A small piece has neighbours to stand on.
    bool stands = size > job->meshes->shape->radius * SMALL_PIECE && gap->distance < CONTACT_REACH;
    int tips = stands ? list_tips(job, hulls, gap, sizes[1] < sizes[0], tilt, axes) : 0;
    vec3 pivot = matrix_apply(&job->frame, gap->points[0]);
    for (int i = 0; i < tips; i++) {
        vec3 half = vec_scale(axes[i], tilt / 2);
        quat turn = quat_unit((quat){half.x, half.y, half.z, 1});
        matrix tilted =
            matrix_of((pose){vec_add(vec_mad(pivot, gap->normal, tilt * size),
                                     quat_rotate(turn, vec_sub(job->at.position, pivot))),
                             quat_mul(turn, job->at.rotation)});
        hull_gap outer = *gap;
        hull_distance(hulls, &tilted, 1e30F, &outer);
        points[count] = point_of(job, hulls, &outer, gap->normal);
        bool is_new = !outer.overlap && points[count].distance < job->meshes->reach;
        for (int k = 0; k < count; k++)
            is_new &= vec_distance(points[k].point, points[count].point) > 2 * FINE_SKIN;
        int side = is_new ? pieces_hollow_side(job->meshes, pair, &outer) : NEITHER_SIDE;
        if (side != NEITHER_SIDE)
            return side;
        count += is_new;
    }
    for (int i = 0; i < count; i++)
        add_point(job->found, points[i]);
    return NEITHER_SIDE;
}

static void search_pair(const piece_pair *known, void *context) {
    search *job = context;
    piece_pair pair = *known;
    if (job->found->crossed)
        return;
    if (pair.distance < job->meshes->reach) {
        piece_hulls loaded;
        pieces_load(job->meshes, &pair, &loaded);
        hull_gap gap = {.normal = pair.normal, .simplex = pair.simplex};
        hull_distance(loaded.hulls, &job->frame, job->meshes->reach, &gap);
        pair.distance = gap.distance;
        pair.normal = gap.normal;
        pair.simplex = gap.simplex;
        bool near = gap.distance < job->meshes->reach;
        int side = near ? pieces_side_to_split(job->meshes, &pair, &gap) : NEITHER_SIDE;
        if (near && side == NEITHER_SIDE && !gap.overlap)
            side = add_contacts(job, &pair, loaded.hulls, &gap);
        if (side != NEITHER_SIDE) {
            pieces_visit_children(job->meshes, &job->frame, &pair, side, search_pair, job);
            return;
        }
        job->found->crossed = gap.overlap;
    }
    job->found->nearest = min_f(job->found->nearest, pair.distance);
    job->full |= !list_push(job->fronts, &pair);
}

front manifold_find(manifold *found, const mesh_pair *meshes, pose at, const piece_pair *known,
                    uint32_t known_count, float moved, list *fronts) {
    found->count = 0;
    found->nearest = 1e30F;
    found->crossed = false;
    search job = {found, meshes, at, matrix_of(at), fronts, false};
    size_t first = fronts->count;
    if (known_count == 0)
        pieces_visit_tops(meshes, &job.frame, search_pair, &job);
    for (uint32_t i = 0; i < known_count; i++) {
        piece_pair pair = known[i];
        pair.distance -= moved;
        search_pair(&pair, &job);
    }
    if (found->crossed || job.full)
        fronts->count = first;
    if (found->crossed)
        *found = (manifold){.crossed = true};
    if (found->count > FEW_POINTS)
        reduce(found);
    return (front){(uint32_t)first, (uint32_t)(fronts->count - first)};
}

typedef struct {
    const mesh_pair *meshes;
    matrix frame;
    bool found;
} probe;

static void probe_pair(const piece_pair *pair, void *context) {
    probe *job = context;
    if (job->found)
        return;
    piece_hulls loaded;
    pieces_load(job->meshes, pair, &loaded);
    hull_gap gap = {.normal = pair->normal};
    hull_distance(loaded.hulls, &job->frame, job->meshes->reach, &gap);
    if (gap.distance >= job->meshes->reach)
        return;
    int side = pieces_side_to_split(job->meshes, pair, &gap);
    job->found = side == NEITHER_SIDE;
    if (!job->found)
        pieces_visit_children(job->meshes, &job->frame, pair, side, probe_pair, job);
}

bool manifold_exists(const mesh_pair *meshes, pose at) {
    probe job = {meshes, matrix_of(at), false};
    pieces_visit_tops(meshes, &job.frame, probe_pair, &job);
    return job.found;
}
