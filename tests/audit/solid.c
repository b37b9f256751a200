#include "tests/audit/solid.h"

#include <stdlib.h>

#include "tests/audit/must.h"

enum { MOST_DEPTH = 160 };

typedef struct {
    double low[3], high[3];
} box3;

// A leaf has the face `index`. Otherwise its children are the next node and the node `index`.
typedef struct {
    box3 box;
    size_t index;
    bool leaf;
} node;

static double along(point3 point, int axis) {
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static box3 box_around(const point3 *points, size_t count) {
    box3 box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double at = along(points[i], axis);
            box.low[axis] = at < box.low[axis] ? at : box.low[axis];
            box.high[axis] = at > box.high[axis] ? at : box.high[axis];
        }
    }
    return box;
}

static bool boxes_within(const box3 *a, const box3 *b, double distance) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double before = a->low[axis] - b->high[axis];
        double after = b->low[axis] - a->high[axis];
        double gap = before > after ? before : after;
        square += gap > 0 ? gap * gap : 0;
    }
    return square <= distance * distance;
}

static int compare_middles(const void *one, const void *other, void *axis) {
    double difference = 0;
    for (int k = 0; k < 3; k++)
        difference += along(((const face3 *)one)->corner[k], *(int *)axis) -
                      along(((const face3 *)other)->corner[k], *(int *)axis);
    return (difference > 0) - (difference < 0);
}

static double area_with(box3 *box, const face3 *face) {
    box3 added = box_around(face->corner, 3);
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = fmin(box->low[axis], added.low[axis]);
        box->high[axis] = fmax(box->high[axis], added.high[axis]);
        size[axis] = box->high[axis] - box->low[axis];
    }
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

// Sorts the faces along an axis, and finds the cut that leaves the smallest boxes for the most
// faces. It leaves an eighth to each side, which keeps the tree within MOST_DEPTH.
static double best_cut(face3 *faces, size_t count, int axis, size_t *cut) {
    qsort_r(faces, count, sizeof *faces, compare_middles, &axis);
    double *after = must(calloc(count, sizeof *after));
    box3 box = box_around(NULL, 0);
    for (size_t i = count; i-- > 0;)
        after[i] = area_with(&box, &faces[i]) * (double)(count - i);
    box = box_around(NULL, 0);
    double least = INFINITY;
    for (size_t i = 1; i < count - count / 8; i++) {
        double cost = area_with(&box, &faces[i - 1]) * (double)i + after[i];
        if (i > count / 8 && cost < least) {
            least = cost;
            *cut = i;
        }
    }
    free(after);
    return least;
}

static void split(solid *mesh, size_t first, size_t count) {
    face3 *faces = (face3 *)mesh->faces.items + first;
    size_t index = mesh->nodes.count;
    box3 box = box_around((const point3 *)faces, 3 * count);
    *(node *)must(list_add(&mesh->nodes, 1)) = (node){box, first, true};
    if (count == 1)
        return;
    size_t cut = count / 2;
    double costs[3];
    int best = 0;
    for (int axis = 0; axis < 3; axis++) {
        costs[axis] = best_cut(faces, count, axis, &cut);
        best = costs[axis] <= costs[best] ? axis : best;
    }
    if (best != 2)
        best_cut(faces, count, best, &cut);
    split(mesh, first, cut);
    ((node *)mesh->nodes.items)[index] = (node){box, mesh->nodes.count, false};
    split(mesh, first + cut, count - cut);
}

static void add_part(solid *mesh, const source_mesh *source, const source_part *part,
                     const double origin[3]) {
    for (size_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++) {
        face3 face;
        for (int k = 0; k < 3; k++) {
            const double *at = source->vertices[source->triangles[i][k]];
            face.corner[k] = (point3){at[0] - origin[0], at[1] - origin[1], at[2] - origin[2]};
        }
        // A triangle with no area is no surface. That is decided on the corners as the baked scene
        // holds them, so one that is thinner than their rounding does not count either.
        face3 rounded;
        for (int k = 0; k < 3; k++)
            rounded.corner[k] = point_of_vec(point_to_vec(face.corner[k]));
        if (point_distance(exact_normal(&rounded), (point3){0, 0, 0}) > 1e-15)
            *(face3 *)must(list_add(&mesh->faces, 1)) = face;
    }
}

solid solid_build(const scene_description *description, const double origin[3], bool with_boxes) {
    solid mesh = {LIST_OF(face3), LIST_OF(node)};
    for (size_t i = 0; i < description->part_count; i++) {
        const source_part *part = &description->parts[i];
        if (part->collider == COLLIDER_MESH || (with_boxes && part->collider == COLLIDER_BOX))
            add_part(&mesh, &description->geometry, part, origin);
    }
    if (mesh.faces.count > 0)
        split(&mesh, 0, mesh.faces.count);
    return mesh;
}

solid solid_of_mesh(const source_mesh *source) {
    source_part whole = {.triangle_count = source->triangle_count};
    return solid_build(&(scene_description){.geometry = *source, .parts = &whole, .part_count = 1},
                       (double[3]){0}, false);
}

void solid_free(solid *mesh) {
    list_free(&mesh->faces);
    list_free(&mesh->nodes);
}

// Goes through the faces whose boxes are near a box.
typedef struct {
    const solid *mesh;
    box3 box;
    size_t waiting[MOST_DEPTH];
    int depth;
} search;

static void search_start(search *scan, const solid *mesh, const point3 *points, size_t count) {
    scan->mesh = mesh;
    scan->box = box_around(points, count);
    scan->waiting[0] = 0;
    scan->depth = mesh->nodes.count > 0;
}

static const face3 *search_next(search *scan, double distance) {
    while (scan->depth > 0) {
        size_t index = scan->waiting[--scan->depth];
        const node *at = (const node *)scan->mesh->nodes.items + index;
        if (!boxes_within(&at->box, &scan->box, distance))
            continue;
        if (at->leaf)
            return (const face3 *)scan->mesh->faces.items + at->index;
        scan->waiting[scan->depth++] = at->index;
        scan->waiting[scan->depth++] = index + 1;
    }
    return NULL;
}

static bool all_beyond_plane(const face3 *face, const point3 corners[4], double distance) {
    point3 normal = exact_normal(face);
    double least = distance * sqrt(point_dot(normal, normal));
    int sides = 0;
    for (int k = 0; k < 4; k++) {
        double height = point_dot(point_minus(corners[k], face->corner[0]), normal);
        sides += (height > least) - (height < -least);
    }
    return abs(sides) == 4;
}

double solid_gap(const solid *mesh, upright_sweep path, double most) {
    const point3 corners[4] = {path.from, path.to, point_raised(path.from, path.length),
                               point_raised(path.to, path.length)};
    const face3 halves[2] = {{{corners[0], corners[1], corners[2]}},
                             {{corners[1], corners[2], corners[3]}}};
    point3 middle = point_between(path.from, path.to, 0.5);
    double travel = point_distance(path.from, middle);
    search scan;
    search_start(&scan, mesh, corners, 4);
    for (const face3 *face; (face = search_next(&scan, most));) {
        if (all_beyond_plane(face, corners, most))
            continue;
        double midway = exact_segment_distance(face, middle, point_raised(middle, path.length));
        most = fmin(most, midway);
        if (midway >= most + travel)
            continue;
        most = fmin(most, exact_face_distance(face, &halves[0]));
        if (path.length > 0)
            most = fmin(most, exact_face_distance(face, &halves[1]));
    }
    return most;
}

double solid_swept_gap(const solid *mesh, const point3 corners[4], double most) {
    const face3 halves[2] = {{{corners[0], corners[1], corners[2]}},
                             {{corners[1], corners[2], corners[3]}}};
    double travel =
        fmax(point_distance(corners[0], corners[2]), point_distance(corners[1], corners[3]));
    search scan;
    search_start(&scan, mesh, corners, 4);
    for (const face3 *face; (face = search_next(&scan, most));)
        if (!all_beyond_plane(face, corners, most) &&
            exact_segment_distance(face, corners[2], corners[3]) < most + travel)
            most = fmin(most, fmin(exact_face_distance(face, &halves[0]),
                                   exact_face_distance(face, &halves[1])));
    return most;
}

double solid_segment_gap(const solid *mesh, point3 a, point3 b, double most) {
    const point3 ends[4] = {a, b, a, b};
    search scan;
    search_start(&scan, mesh, ends, 2);
    for (const face3 *face; (face = search_next(&scan, most));)
        if (!all_beyond_plane(face, ends, most))
            most = fmin(most, exact_segment_distance(face, a, b));
    return most;
}

solid_hit solid_cast(const solid *mesh, point3 a, point3 b, double inset) {
    solid_hit first = {2, 0};
    search scan;
    search_start(&scan, mesh, (point3[]){a, b}, 2);
    for (const face3 *face; (face = search_next(&scan, 1e-6));) {
        double share = exact_crossing(face, a, b, inset);
        if (share < first.share) {
            point3 normal = exact_normal(face);
            first = (solid_hit){share, fabs(normal.y) / sqrt(point_dot(normal, normal))};
        }
    }
    return first;
}

frame3 frame_of_pose(pose at) {
    double x = at.rotation.x, y = at.rotation.y, z = at.rotation.z, w = at.rotation.w;
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (frame3){point_of_vec(at.position),
                    {{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                     {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                     {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}};
}

point3 point_in(const frame3 *frame, point3 point) {
    point = point_minus(point, frame->origin);
    return (point3){point_dot(point, frame->axes[0]), point_dot(point, frame->axes[1]),
                    point_dot(point, frame->axes[2])};
}

point3 point_from(const frame3 *frame, point3 point) {
    const point3 *axes = frame->axes;
    return (point3){frame->origin.x + point_dot(point, (point3){axes[0].x, axes[1].x, axes[2].x}),
                    frame->origin.y + point_dot(point, (point3){axes[0].y, axes[1].y, axes[2].y}),
                    frame->origin.z + point_dot(point, (point3){axes[0].z, axes[1].z, axes[2].z})};
}

static box3 box_in(const frame3 *frame, const box3 *box) {
    point3 low = {box->low[0], box->low[1], box->low[2]};
    point3 middle = point_between(low, (point3){box->high[0], box->high[1], box->high[2]}, 0.5);
    point3 half = point_minus(middle, low);
    middle = point_in(frame, middle);
    box3 around;
    for (int axis = 0; axis < 3; axis++) {
        point3 way = frame->axes[axis];
        double reach = point_dot(half, (point3){fabs(way.x), fabs(way.y), fabs(way.z)}) + 1e-9;
        around.low[axis] = along(middle, axis) - reach;
        around.high[axis] = along(middle, axis) + reach;
    }
    return around;
}

static bool plane_enters(const face3 *face, point3 normal, const box3 *box) {
    double low = 0, high = 0;
    for (int axis = 0; axis < 3; axis++) {
        double rate = along(normal, axis), from = along(face->corner[0], axis);
        low += rate * ((rate > 0 ? box->low[axis] : box->high[axis]) - from);
        high += rate * ((rate > 0 ? box->high[axis] : box->low[axis]) - from);
    }
    return low <= 0 && high >= 0;
}

static bool faces_cut(const face3 *one, const face3 *other) {
    for (int k = 0; k < 3; k++)
        if (exact_crossing(one, other->corner[k], other->corner[(k + 1) % 3], 0) <= 1 ||
            exact_crossing(other, one->corner[k], one->corner[(k + 1) % 3], 0) <= 1)
            return true;
    return false;
}

static bool cuts_under(const solid *mesh, size_t index, const face3 *face, point3 normal,
                       const box3 *extent) {
    const node *at = (const node *)mesh->nodes.items + index;
    if (!boxes_within(&at->box, extent, 0) || !plane_enters(face, normal, &at->box))
        return false;
    if (at->leaf)
        return faces_cut(face, (const face3 *)mesh->faces.items + at->index);
    return cuts_under(mesh, index + 1, face, normal, extent) ||
           cuts_under(mesh, at->index, face, normal, extent);
}

static double girth(const box3 *box) {
    return box->high[0] - box->low[0] + box->high[1] - box->low[1] + box->high[2] - box->low[2];
}

// Goes down both trees, the larger box first.
static bool nodes_cut(const solid *mesh, size_t index, const solid *moved, size_t moved_index,
                      const frame3 *frame) {
    const node *at = (const node *)mesh->nodes.items + index;
    const node *other = (const node *)moved->nodes.items + moved_index;
    box3 extent = box_in(frame, &at->box);
    if (!boxes_within(&extent, &other->box, 0))
        return false;
    if (at->leaf) {
        face3 face = ((const face3 *)mesh->faces.items)[at->index];
        for (int k = 0; k < 3; k++)
            face.corner[k] = point_in(frame, face.corner[k]);
        extent = box_around(face.corner, 3);
        return cuts_under(moved, moved_index, &face, exact_normal(&face), &extent);
    }
    if (other->leaf || girth(&at->box) > girth(&other->box))
        return nodes_cut(mesh, index + 1, moved, moved_index, frame) ||
               nodes_cut(mesh, at->index, moved, moved_index, frame);
    return nodes_cut(mesh, index, moved, moved_index + 1, frame) ||
           nodes_cut(mesh, index, moved, other->index, frame);
}

bool solid_cuts(const solid *mesh, const solid *moved, pose at) {
    frame3 frame = frame_of_pose(at);
    return mesh->nodes.count > 0 && moved->nodes.count > 0 && nodes_cut(mesh, 0, moved, 0, &frame);
}

bool solid_cuts_in(const solid *mesh, const frame3 *frame, const solid *moved,
                   const frame3 *moved_frame) {
    frame3 turn = *frame;
    turn.origin = (point3){0, 0, 0};
    frame3 relative = {.origin = point_in(frame, moved_frame->origin)};
    for (int axis = 0; axis < 3; axis++)
        relative.axes[axis] = point_in(&turn, moved_frame->axes[axis]);
    return mesh->nodes.count > 0 && moved->nodes.count > 0 &&
           nodes_cut(mesh, 0, moved, 0, &relative);
}
