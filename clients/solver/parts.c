#include "clients/solver/parts.h"

#include <stdlib.h>
#include <string.h>

#include "clients/solver/part_reader.h"

// A block takes at most 512 bytes, so this is about 100 MB, and a million triangles.
enum { MOST_BLOCKS = 250000 };

// Parts within this distance are fetched side by side, and the others one at a time.
#define NEAR 8.0F

// A part that a query has missed counts as this much nearer, for so many choices.
#define MISSED_SHARE 0.125F
enum { MISSED_CHOICES = 300 };

// A part makes room only for one that is this much nearer, so that two never take turns.
#define REPLACING_SHARE 0.7F

// Where the user is in the frame of the static scene, or of the nearest object of some shape.
typedef struct {
    vec3 at;
    float distance;
} viewpoint;

static struct {
    part first;
    const baked_scene *baked;
    viewpoint *views; // By part.shape.
    uint32_t block_count, choices;
    bool missed;
} parts;

const packet **bvh_packets;
bool parts_peeking;

static void empty(part *held) {
    for (part *child = held->own.first_child; child; child = child->next)
        empty(child);
    memset(&bvh_packets[held->first_packet], 0, held->packet_count * sizeof(void *));
    parts.block_count -= held->own.block_count;
    arena_free(&held->own.blocks);
    memset(&held->own, 0, sizeof held->own);
    part_set_missing(held);
}

void parts_close(void) {
    if (parts.baked)
        empty(&parts.first);
    free(parts.views);
    free(bvh_packets);
    bvh_packets = NULL;
    memset(&parts, 0, sizeof parts);
}

bool parts_open(baked_scene *first) {
    if (parts.baked)
        return true;
    bvh_packets = calloc((size_t)first->packets.count, sizeof(void *));
    parts.views = calloc((size_t)first->shapes.count + 1, sizeof *parts.views);
    parts.baked = first;
    if (bvh_packets && parts.views && part_read_first(&parts.first, first))
        return true;
    parts_close();
    return false;
}

const packet *bvh_missing_packet(uint32_t index) {
    static packet nothing;
    parts.missed = true;
    for (part *at = parts.first.own.first_child; at && !parts_peeking;) {
        bool has_it = index - at->first_packet < at->packet_count;
        if (has_it)
            at->missed_until = parts.choices + MISSED_CHOICES;
        at = has_it ? at->own.first_child : at->next;
    }
    return &nothing;
}

bool parts_take_miss(void) {
    bool missed = parts.missed;
    parts.missed = false;
    return missed;
}

typedef struct {
    part *missing, *held; // The nearest of the one kind, and the farthest of the other.
    float nearest, farthest;
} survey;

// Returns whether a part under it is being fetched, and so has to keep its place.
static bool survey_under(const part *parent, survey *found) {
    bool asked = false;
    for (part *child = parent->own.first_child; child; child = child->next) {
        float distance = part_distance(child->extent, parts.views[child->shape].at);
        if (child->missed_until > parts.choices)
            distance *= MISSED_SHARE;
        if (child->own.state == PART_ASKED || survey_under(child, found)) {
            asked = true;
        } else if (child->own.state == PART_HELD && distance > found->farthest) {
            found->held = child;
            found->farthest = distance;
        } else if (child->own.state == PART_MISSING && distance < found->nearest) {
            found->missing = child;
            found->nearest = distance;
        }
    }
    return asked;
}

static void place_views(const collision_world *collision, vec3 at) {
    for (uint32_t shape = 0; shape <= (uint32_t)parts.baked->shapes.count; shape++)
        parts.views[shape] = (viewpoint){at, 1e30F};
    for (object_slot slot = 1; slot <= collision->object_count; slot++) {
        const object_state *object = object_at(collision, slot);
        float distance = vec_distance(object->centre, at);
        if (distance < parts.views[object->shape + 1].distance)
            parts.views[object->shape + 1] = (viewpoint){pose_unapply(object->pose, at), distance};
    }
}

void parts_choose(const collision_world *collision, vec3 feet, bool busy, byte_buffer *name) {
    parts.choices++;
    place_views(collision, vec_raise(feet, PART_VIEW_HEIGHT));
    survey found;
    for (;; empty(found.held)) {
        found = (survey){.nearest = busy ? NEAR : 1e30F};
        survey_under(&parts.first, &found);
        if (!found.missing || parts.block_count < MOST_BLOCKS)
            break;
        if (found.nearest >= REPLACING_SHARE * found.farthest)
            return;
    }
    if (!found.missing)
        return;
    found.missing->own.state = PART_ASKED;
    buffer_append(name, found.missing->name, PART_NAME_BYTES);
}

static part *find_asked(const part *parent, const uint8_t *bytes, size_t size) {
    part *found = NULL;
    for (part *child = parent->own.first_child; child && !found; child = child->next)
        found = child->own.state == PART_ASKED && child->size == size &&
                        memcmp(child->name, bytes, PART_NAME_BYTES) == 0
                    ? child
                    : find_asked(child, bytes, size);
    return found;
}

bool parts_add(const uint8_t *bytes, size_t size) {
    part *asked = find_asked(&parts.first, bytes, size);
    if (!asked)
        return false;
    bool read = part_read(asked, bytes);
    parts.block_count += asked->own.block_count;
    if (!read)
        empty(asked);
    asked->own.state = read ? PART_HELD : PART_ASKED;
    return read;
}

static void list_under(const part *held, region space, list *found) {
    for (const listed_obstacle *listed = held->own.obstacles; listed; listed = listed->next)
        list_push(found, &listed);
    for (const part *child = held->own.first_child; child; child = child->next)
        if (region_overlaps(child->extent, space))
            list_under(child, space, found);
}

void parts_list_obstacles(region space, list *found) {
    list_under(&parts.first, space, found);
}
