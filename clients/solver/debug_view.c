#include "clients/solver/debug_view.h"

#include "clients/solver/parts.h"
#include "clients/solver/report.h"

// More would be neither legible nor quick, so the range shrinks to keep within these.
enum { MOST_RINGS = 16, MOST_BOXES = 512 };

// With the rounding of its ends, a range of MOST_RINGS cells touches at most this many.
enum { MOST_SIDE = 2 * MOST_RINGS + 2 };

// `near` has pointers to obstacles.
static void write_cells(map_writer *map, const baked_scene *baked, cell_span span,
                        const list *near) {
    const ground_grid *grid = &baked->grid;
    uint32_t counts[MOST_SIDE][MOST_SIDE] = {0};
    for (size_t i = 0; i < near->count; i++) {
        cell_span own = grid_span(grid, branch_extent(((obstacle **)near->items)[i]->tree));
        for (uint32_t row = own.first_row; row <= own.last_row; row++)
            for (uint32_t column = own.first_column; column <= own.last_column; column++)
                if (row - span.first_row < MOST_SIDE && column - span.first_column < MOST_SIDE)
                    counts[row - span.first_row][column - span.first_column]++;
    }
    writer_list(map, "cells",
                (size_t)(span.last_column - span.first_column + 1) *
                    (span.last_row - span.first_row + 1));
    for (uint32_t row = span.first_row; row <= span.last_row; row++) {
        for (uint32_t column = span.first_column; column <= span.last_column; column++) {
            map_writer entry = writer_map(map->out);
            double min[] = {baked->origin[0] + grid->min_x + (double)grid->cell_size * column,
                            baked->origin[2] + grid->min_z + (double)grid->cell_size * row};
            writer_coordinates(&entry, "min", min, 2);
            writer_float(&entry, "size", grid->cell_size);
            writer_whole(&entry, "obstacles",
                         counts[row - span.first_row][column - span.first_column]);
        }
    }
}

// Keeps only those that a body meets in `space`.
static void narrow_obstacles(const baked_scene *baked, region space, list *near) {
    obstacle **all = near->items;
    size_t kept = 0;
    for (size_t i = 0; i < near->count; i++)
        if (obstacle_meets(baked, all[i], FILTER_BODY) && upright_overlaps(&all[i]->box, space))
            all[kept++] = all[i];
    near->count = kept;
}

static void write_boxes(map_writer *map, const baked_scene *baked, vec3 middle, float range,
                        list *near) {
    for (;; range *= 0.7F) {
        narrow_obstacles(baked, region_around(middle, middle, range), near);
        if (near->count <= MOST_BOXES || range <= 0.1F)
            break;
    }
    size_t count = near->count < MOST_BOXES ? near->count : MOST_BOXES;
    writer_list(map, "boxes", count);
    for (size_t i = 0; i < count; i++) {
        map_writer entry = writer_map(map->out);
        vec3 corners[8];
        for (unsigned corner = 0; corner < 8; corner++)
            corners[corner] = upright_corner(&((obstacle **)near->items)[i]->box, corner);
        report_points(&entry, "corners", baked, corners, 8);
    }
}

static void write_segments(map_writer *map, const baked_scene *baked, const rig *rig, vec3 middle) {
    const walk_settings *walk = &baked->walk;
    vec3 facing = bump_facing(rig->head.rotation);
    const vec3 halves[] = {vec_scale((vec3){facing.z, 0, -facing.x}, walk->bump_width / 2),
                           vec_scale(facing, walk->bump_length / 2),
                           {0, walk->bump_height / 2, 0}};
    writer_list(map, "segments", BUMP_SEGMENTS);
    for (bump_segment segment = 0; segment < BUMP_SEGMENTS; segment++) {
        bool touching = bump_touches(&rig->body.bump, segment);
        vec3 end = touching ? rig->body.bump.hits[segment].hit.point
                            : vec_mad(middle, halves[segment / 2], segment % 2 ? -1 : 1);
        map_writer entry = writer_map(map->out);
        writer_text(&entry, "name", names_of_bump_segments[segment]);
        report_points(&entry, "from", baked, &middle, 1);
        report_points(&entry, "to", baked, &end, 1);
        writer_flag(&entry, "touching", touching);
    }
}

static void write_hand(map_writer *map, const predictor *predictor, hand_side side) {
    const collision_world *collision = &predictor->shown->collision;
    const hand *hand = &predictor->shown->user.hands[side];
    map_writer entry = writer_inner(map, names_of_hands[side]);
    hand_view view;
    hand_show(hand, side, true, &view);
    report_points(&entry, "tracked", collision->baked, view.joints, HAND_JOINTS);
    hand_show(hand, side, false, &view);
    report_points(&entry, "resolved", collision->baked, view.joints, HAND_JOINTS);
    writer_flag(&entry, "kept", predictor->kept[side]);
    writer_list(&entry, "contacts", __builtin_popcount(view.touching));
    for (uint32_t links = view.touching; links; links &= links - 1) {
        contact met = proxy_contact(&hand->proxy, collision, __builtin_ctz(links));
        map_writer touch = writer_map(map->out);
        writer_whole(&touch, "joint", __builtin_ctz(links));
        report_contact(&touch, collision, &met);
    }
}

void debug_view_write(byte_buffer *out, const predictor *predictor, float range) {
    const baked_scene *baked = predictor->shown->collision.baked;
    const rig *rig = &predictor->shown->user.rig;
    vec3 middle = body_middle(&baked->walk, rig->body.feet, rig->body.height);
    range = clamp_f(range, 0, MOST_RINGS * baked->grid.cell_size);
    map_writer map = writer_map(out);
    list near = LIST_OF(obstacle *);
    parts_list_obstacles(region_around(vec_raise(middle, -INPUT_MAX_COORDINATE),
                                       vec_raise(middle, INPUT_MAX_COORDINATE),
                                       range + baked->grid.cell_size),
                         &near);
    write_cells(&map, baked, grid_span(&baked->grid, region_around(middle, middle, range)), &near);
    write_boxes(&map, baked, middle, range, &near);
    list_free(&near);
    write_segments(&map, baked, rig, middle);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (predictor->shown->user.hands[side].tracked)
            write_hand(&map, predictor, side);
}
