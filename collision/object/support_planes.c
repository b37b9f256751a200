#include "collision/object/support_planes.h"

typedef struct {
    facing_list *facing;
    region reach;
    vec3 middle; // Planes are turned to face this.
    pose mover[2];
} collection;

static bool collect_packet(const packet *triangles, void *context) {
    collection *job = context;
    for (unsigned lane = 0; lane < triangles->count; lane++) {
        vec3 corner = packet_corner(triangles, lane, 0);
        region extent = {corner, corner};
        for (unsigned k = 1; k < 3; k++)
            extent = region_with(extent, packet_corner(triangles, lane, k));
        if (!region_overlaps(extent, job->reach))
            continue;
        if (job->facing->count == FACING_MAX_TRIANGLES)
            return false;
        faced_triangle *added = &job->facing->items[job->facing->count++];
        added->extent = extent;
        vec3 normal = packet_normal(triangles, lane);
        normal = vec_dot(vec_sub(job->middle, corner), normal) < 0 ? vec_scale(normal, -1) : normal;
        added->deepest = 1e30F;
        for (int end = 0; end < 2; end++) {
            added->normal[end] = quat_rotate(quat_inverse(job->mover[end].rotation), normal);
            added->offset[end] = vec_dot(vec_sub(job->mover[end].position, corner), normal);
        }
    }
    return true;
}

bool facing_collect(facing_list *facing, const mesh_bvh *mesh, capsule path, pose from, pose to) {
    collection job = {facing, region_around(path.a, path.b, path.radius), path.a, {from, to}};
    facing->count = 0;
    return bvh_visit(mesh, path, collect_packet, &job);
}

typedef struct {
    vec3 normal;
    float offset;
} height_map;

// Points move on straight lines, so their heights change evenly.
static height_map heights_at(const faced_triangle *faced, float share) {
    return (height_map){vec_lerp(faced->normal[0], faced->normal[1], share),
                        faced->offset[0] + (faced->offset[1] - faced->offset[0]) * share};
}

// 1 when the whole box is over the plane by more than `clearance`, -1 when under it, and else 0.
static int side_of(height_map map, vec3 centre, vec3 half, float clearance) {
    float height = vec_dot(map.normal, centre) + map.offset;
    float margin = clearance + abs_f(map.normal.x) * half.x + abs_f(map.normal.y) * half.y +
                   abs_f(map.normal.z) * half.z;
    return (height > margin) - (height < -margin);
}

uint32_t facing_near_box(const facing_list *facing, uint32_t live, branch box, capsule path,
                         float until, float clearance) {
    region reach = region_around(path.a, path.b, path.radius);
    for (uint32_t left = live; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        const faced_triangle *faced = &facing->items[index];
        int before = side_of(heights_at(faced, 0), box.centre, box.half, clearance);
        height_map last = heights_at(faced, 1);
        last.offset -= faced->deepest;
        if ((before > 0 && side_of(last, box.centre, box.half, 0) > 0) ||
            (before &&
             before == side_of(heights_at(faced, until), box.centre, box.half, clearance)) ||
            !region_overlaps(faced->extent, reach))
            live &= ~(1U << index);
    }
    return live;
}

// Bit 3 * lane + k: both ends of that edge are among `corners`.
static uint32_t edges_between(uint32_t corners) {
    const uint32_t first = 0x249249; // Corner 0 of every lane.
    return corners & ((corners >> 1 & (first | first << 1)) | (corners & first) << 2);
}

uint32_t facing_edges(const facing_list *facing, uint32_t live, const packet *triangles,
                      float until, float clearance) {
    uint32_t near = 0;
    for (; live; live &= live - 1) {
        const faced_triangle *faced = &facing->items[__builtin_ctz(live)];
        height_map start = heights_at(faced, 0);
        height_map end = heights_at(faced, until);
        height_map last = heights_at(faced, 1);
        uint32_t over = 0;
        uint32_t under = 0;
        for (unsigned lane = 0; lane < triangles->count; lane++) {
            for (unsigned k = 0; k < 3; k++) {
                vec3 corner = packet_corner(triangles, lane, k);
                float before = vec_dot(start.normal, corner) + start.offset;
                float after = vec_dot(end.normal, corner) + end.offset;
                bool no_worse =
                    before > 0 && vec_dot(last.normal, corner) + last.offset >= faced->deepest;
                over |= (uint32_t)(no_worse || min_f(before, after) > clearance) << (3 * lane + k);
                under |= (uint32_t)(max_f(before, after) < -clearance) << (3 * lane + k);
            }
        }
        near |= ~(edges_between(over) | edges_between(under));
    }
    return near;
}

void facing_note_stop(facing_list *facing, uint32_t live, vec3 a, vec3 b, vec3 normal) {
    for (; live; live &= live - 1) {
        faced_triangle *faced = &facing->items[__builtin_ctz(live)];
        vec3 up = faced->normal[1];
        float height = min_f(vec_dot(up, a), vec_dot(up, b)) + faced->offset[1];
        if (vec_dot(up, normal) > 0.9999F)
            faced->deepest = min_f(faced->deepest, height - 1e-5F);
    }
}
