#include "scene/bake/cut.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Weights are in triangles, which take about six bytes each.
enum {
    MOST_WEIGHT = 4096,
    LEAST_WEIGHT = MOST_WEIGHT / 16, // A lighter subtree is not worth a request.
    LEAST_ROOT_WEIGHT = 32,          // Roots may be thousands, so they must be light to stay.
    NAME_WEIGHT = 8,
    FIRST_WEIGHT = 1 << 16,
};

enum { CORNER_HASH_BITS = 14, ARRAY_ALIGNMENT = 16 };

typedef struct {
    uint32_t weight;   // Of all under it that is in the same part.
    uint32_t obstacle; // From 1, if it is the root of one.
    bool cut;          // It is the root of a part.
    bool listed;
} node_note;

typedef struct {
    const scene *scene;
    const baked_scene *baked;
    const box_node *nodes;
    const packet *packets;
    node_note *notes;
    uint32_t *packet_obstacles; // As node_note.obstacle.
    part_listener *listen;
    void *context;
    bool failed;
} cutter;

static unsigned child_count(const box_node *node) {
    unsigned count = 0;
    while (count < PACKET_SIZE && node->half[0][count] >= 0)
        count++;
    return count;
}

// ---- Where to cut

static uint32_t weigh(cutter *job, uint32_t child) {
    if (child & CHILD_PACKET)
        return job->packets[child & ~CHILD_PACKET].count;
    node_note *note = &job->notes[child];
    if (note->weight)
        return note->weight;
    const box_node *node = &job->nodes[child];
    uint32_t weights[PACKET_SIZE];
    uint32_t total = 0;
    unsigned count = child_count(node);
    for (unsigned lane = 0; lane < count; lane++)
        total += weights[lane] = weigh(job, node->child[lane]);
    for (unsigned lane = 0; lane < count; lane++) {
        bool cuts = total > MOST_WEIGHT && weights[lane] > LEAST_WEIGHT;
        if (cuts)
            job->notes[node->child[lane]].cut = true;
        note->weight += cuts ? NAME_WEIGHT : weights[lane];
    }
    return note->weight;
}

// One of the trees that the baker built whole, so that its packets are numbered in a row.
typedef struct {
    uint32_t child;
    uint32_t shape; // From 1, or 0 for the static scene.
} root;

// Where there are `box` colliders, bodies and heads each have a tree of their own, and share one.
// That is then the second child of the layer's tree.
static bool find_shared(const cutter *job, const baked_layer *layer, uint32_t *shared) {
    if (!(layer->filled >> TREE_BODY & layer->filled >> TREE_FINE & 1))
        return false;
    uint32_t options[2][2];
    for (static_tree tree = TREE_BODY; tree <= TREE_FINE; tree++) {
        uint32_t top = layer->trees[tree].child;
        bool is_pair = !(top & CHILD_PACKET) && child_count(&job->nodes[top]) == 2;
        options[tree][0] = top;
        options[tree][1] = is_pair ? job->nodes[top].child[1] : top;
    }
    for (unsigned i = 0; i < 4; i++) {
        *shared = options[TREE_BODY][i / 2];
        if (*shared == options[TREE_FINE][i % 2])
            return true;
    }
    return false;
}

// Sets the roots that make up one of a layer's trees, and returns how many. One that it shares is
// the last.
static unsigned layer_roots(const cutter *job, const baked_layer *layer, static_tree tree,
                            uint32_t roots[2], bool *shares) {
    uint32_t top = roots[0] = layer->trees[tree].child;
    *shares = tree != TREE_CLIMB && find_shared(job, layer, &roots[1]);
    if (!*shares || roots[1] == top)
        return layer->filled >> tree & 1;
    roots[0] = job->nodes[top].child[0];
    return 2;
}

static list list_roots(cutter *job) {
    list roots = LIST_OF(root);
    const baked_layer *layers = baked_at(job->baked, job->baked->layers);
    for (size_t i = 0; i < STATIC_TREES * job->baked->layers.count; i++) {
        uint32_t some[2];
        bool shares;
        unsigned count =
            layer_roots(job, &layers[i / STATIC_TREES], i % STATIC_TREES, some, &shares);
        for (unsigned k = 0; k < count; k++)
            job->failed |= !list_push(&roots, &(root){some[k], 0});
    }
    for (uint32_t i = 0; i < job->baked->shapes.count; i++)
        job->failed |= !list_push(&roots, &(root){baked_shape(job->baked, i)->root, i + 1});
    return roots;
}

// ---- What goes in the first part

typedef struct {
    uint32_t node;
    float distance;
} candidate;

// The spawn that is nearest to any object of one shape, in that object's frame.
typedef struct {
    vec3 at;
    float nearness; // 0 if the shape has no object.
} viewpoint;

static vec3 over_spawn(const baked_scene *baked, uint32_t spawn) {
    return vec_raise(baked_spawn(baked, spawn).feet, PART_VIEW_HEIGHT);
}

static void find_viewpoints(const cutter *job, viewpoint *views) {
    const scene_description *description = &job->scene->description;
    for (size_t i = 0; i < description->object_count; i++) {
        const source_object *object = &description->objects[i];
        pose frame = scene_pose(job->scene, object->placement.position, object->placement.rotation);
        vec3 centre = pose_apply(frame, baked_shape(job->baked, (uint32_t)object->mesh)->centre);
        for (uint32_t spawn = 0; spawn < job->baked->spawns.count; spawn++) {
            vec3 at = over_spawn(job->baked, spawn);
            float nearness = 1 / (1 + vec_distance(at, centre));
            if (nearness > views[object->mesh].nearness)
                views[object->mesh] = (viewpoint){pose_unapply(frame, at), nearness};
        }
    }
}

// `view` is NULL for the static scene.
static float distance_to(const cutter *job, const box_node *node, const viewpoint *view) {
    region extent = REGION_EMPTY;
    for (unsigned lane = 0; lane < child_count(node); lane++)
        extent = region_union(extent, branch_extent(node_branch(node, lane)));
    if (view)
        return view->nearness > 0 ? part_distance(extent, view->at) : INFINITY;
    float least = INFINITY;
    for (uint32_t spawn = 0; spawn < job->baked->spawns.count; spawn++)
        least = min_f(least, part_distance(extent, over_spawn(job->baked, spawn)));
    return least;
}

// No part is nearer than the one that names it.
static void list_candidates(cutter *job, uint32_t child, const viewpoint *view, float least,
                            list *found) {
    if (child & CHILD_PACKET || job->notes[child].listed)
        return;
    const box_node *node = &job->nodes[child];
    job->notes[child].listed = true;
    if (job->notes[child].cut) {
        least = max_f(least, distance_to(job, node, view));
        job->failed |= !list_push(found, &(candidate){child, least});
    }
    for (unsigned lane = 0; lane < child_count(node); lane++)
        list_candidates(job, node->child[lane], view, least, found);
}

// A node was made after all those under it.
static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = compare_f(&a->distance, &b->distance);
    return order ? order : (a->node < b->node) - (a->node > b->node);
}

static void choose_cuts(cutter *job) {
    list roots = list_roots(job);
    list found = LIST_OF(candidate);
    viewpoint *views = calloc(job->baked->shapes.count + 1, sizeof *views);
    job->failed |= !views;
    if (views)
        find_viewpoints(job, views);
    for (size_t i = 0; !job->failed && i < roots.count; i++) {
        root top = ((root *)roots.items)[i];
        if (weigh(job, top.child) > LEAST_ROOT_WEIGHT)
            job->notes[top.child].cut = true;
        list_candidates(job, top.child, top.shape ? &views[top.shape - 1] : NULL, 0, &found);
    }
    candidate *nearest = found.items;
    if (found.count > 0)
        qsort(nearest, found.count, sizeof *nearest, compare_candidates);
    uint32_t weight = 0;
    for (size_t i = 0; i < found.count && weight < FIRST_WEIGHT; i++) {
        weight += job->notes[nearest[i].node].weight;
        job->notes[nearest[i].node].cut = false;
    }
    free(views);
    list_free(&found);
    list_free(&roots);
}

// ---- Writing

typedef struct {
    uint32_t bits[3];
} point;

typedef struct {
    byte_buffer out;
    point last;
    uint32_t corner_count;
    // For each hash, which new corner last had it, from 1. One that is lost is only sent again.
    uint32_t by_hash[1 << CORNER_HASH_BITS];
    point recent[PART_RECENT_CORNERS];
} part_writer;

// What is under a node.
typedef struct {
    region extent;
    uint32_t packets;
} contents;

static void write_number(part_writer *writer, uint32_t number) {
    do {
        uint8_t *byte = buffer_extend(&writer->out, 1);
        if (byte)
            *byte = (uint8_t)(number > 127 ? number | 128 : number);
    } while (number >>= 7);
}

static void write_signed(part_writer *writer, uint32_t value) {
    write_number(writer, value << 1 ^ -(value >> 31));
}

static point point_of(vec3 at) {
    point same;
    memcpy(&same, &at, sizeof same);
    return same;
}

static void write_point(part_writer *writer, point next) {
    for (int axis = 0; axis < 3; axis++)
        write_signed(writer, next.bits[axis] - writer->last.bits[axis]);
    writer->last = next;
}

static void write_corner(part_writer *writer, point corner) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = (hash + corner.bits[axis]) * 0x9E3779B97F4A7C15U;
    uint32_t *known = &writer->by_hash[hash >> (64 - CORNER_HASH_BITS)];
    uint32_t ago = writer->corner_count + 1 - *known;
    if (*known && ago < PART_RECENT_CORNERS &&
        memcmp(&writer->recent[*known % PART_RECENT_CORNERS], &corner, sizeof corner) == 0) {
        write_number(writer, ago);
        writer->last = corner;
        return;
    }
    write_number(writer, 0);
    write_point(writer, corner);
    *known = ++writer->corner_count;
    writer->recent[*known % PART_RECENT_CORNERS] = corner;
}

static void write_obstacle(const cutter *job, part_writer *writer, uint32_t number) {
    if (!number)
        return;
    const obstacle *listed =
        (const obstacle *)baked_at(job->baked, job->baked->obstacles) + number - 1;
    upright_box box = {.centre = vec_sub(listed->box.centre, listed->tree.centre),
                       .half = listed->box.half,
                       .x_x = listed->box.x_x,
                       .x_z = listed->box.x_z};
    float numbers[PART_BOX_NUMBERS];
    memcpy(numbers, &box, sizeof box);
    write_number(writer, TAG_OBSTACLE);
    for (int i = 0; i < PART_BOX_NUMBERS; i++)
        write_signed(writer, (uint32_t)lrintf(numbers[i] * PART_BOX_STEPS));
    write_number(writer, listed->filters);
    write_number(writer, listed->layer);
}

static contents write_packet(const cutter *job, part_writer *writer, uint32_t index) {
    const packet *source = &job->packets[index];
    write_obstacle(job, writer, job->packet_obstacles[index]);
    write_number(writer, TAG_PACKET + source->count);
    region extent = REGION_EMPTY;
    for (unsigned i = 0; i < 3 * source->count; i++) {
        vec3 corner = packet_corner(source, i / 3, i % 3);
        write_corner(writer, point_of(corner));
        extent = region_with(extent, corner);
    }
    return (contents){extent, 1};
}

static contents write_tree(cutter *job, part_writer *writer, uint32_t child);

static contents write_node(cutter *job, part_writer *writer, uint32_t index) {
    const box_node *node = &job->nodes[index];
    unsigned count = child_count(node);
    write_obstacle(job, writer, job->notes[index].obstacle);
    write_number(writer, TAG_NODE + count);
    contents all = {REGION_EMPTY, 0};
    for (unsigned lane = 0; lane < count; lane++) {
        contents some = write_tree(job, writer, node->child[lane]);
        all = (contents){region_union(all.extent, some.extent), all.packets + some.packets};
    }
    return all;
}

static contents write_part(cutter *job, part_writer *parent, uint32_t index) {
    contents all = {REGION_EMPTY, 0};
    part_writer *own = calloc(1, sizeof *own);
    if (own && buffer_extend(&own->out, PART_NAME_BYTES))
        all = write_node(job, own, index);
    job->failed |= !own || own->out.failed;
    if (!job->failed) {
        job->listen(own->out.bytes, own->out.size, job->context);
        write_number(parent, TAG_PART);
        buffer_append(&parent->out, own->out.bytes, PART_NAME_BYTES);
        write_point(parent, point_of(all.extent.low));
        write_point(parent, point_of(all.extent.high));
        write_number(parent, (uint32_t)own->out.size);
        write_number(parent, all.packets);
    }
    if (own)
        buffer_free(&own->out);
    free(own);
    return all;
}

static contents write_tree(cutter *job, part_writer *writer, uint32_t child) {
    if (child & CHILD_PACKET)
        return write_packet(job, writer, child & ~CHILD_PACKET);
    return job->notes[child].cut ? write_part(job, writer, child) : write_node(job, writer, child);
}

static void write_root(cutter *job, part_writer *writer, uint32_t child) {
    uint32_t first = child;
    while (!(first & CHILD_PACKET) && child_count(&job->nodes[first]) > 0)
        first = job->nodes[first].child[0];
    write_number(writer, TAG_NUMBERED);
    write_number(writer, first & ~CHILD_PACKET);
    write_tree(job, writer, child);
}

static void write_layer(cutter *job, part_writer *writer, const baked_layer *layer) {
    for (static_tree tree = TREE_BODY; tree < STATIC_TREES; tree++) {
        uint32_t roots[2];
        bool shares;
        unsigned count = layer_roots(job, layer, tree, roots, &shares);
        if (count == 2)
            write_number(writer, TAG_NODE + count);
        if (shares && tree == TREE_FINE) {
            write_number(writer, TAG_AGAIN);
            count--;
        }
        for (unsigned i = 0; i < count; i++)
            write_root(job, writer, roots[i]);
    }
}

static baked_array write_array(byte_buffer *out, const baked_scene *baked, baked_array array,
                               size_t size) {
    static const uint8_t ZEROS[ARRAY_ALIGNMENT];
    buffer_append(out, ZEROS, -out->size % ARRAY_ALIGNMENT);
    baked_array written = {(int64_t)out->size, array.count};
    buffer_append(out, baked_at(baked, array), array.count * size);
    return written;
}

static void write_first(cutter *job, part_writer *writer) {
    const baked_scene *baked = job->baked;
    byte_buffer *out = &writer->out;
    baked_scene header;
    memset(&header, 0, sizeof header);
    memcpy(&header, baked, offsetof(baked_scene, packets));
    buffer_append(out, &header, sizeof header);
    header.shapes = write_array(out, baked, baked->shapes, sizeof(object_shape));
    header.spawns = write_array(out, baked, baked->spawns, sizeof(spawn_point));
    header.models = write_array(out, baked, baked->models, sizeof(object_model));
    header.sockets = write_array(out, baked, baked->sockets, sizeof(socket_def));
    header.names = write_array(out, baked, baked->names, sizeof(uint64_t));
    header.keyframes = write_array(out, baked, baked->keyframes, sizeof(keyframe));
    header.layers = write_array(out, baked, baked->layers, sizeof(baked_layer));
    header.packets = (baked_array){(int64_t)out->size, baked->packets.count};
    for (size_t i = 0; i < baked->layers.count; i++)
        write_layer(job, writer, (const baked_layer *)baked_at(baked, baked->layers) + i);
    for (uint32_t i = 0; i < baked->shapes.count; i++)
        write_root(job, writer, baked_shape(baked, i)->root);
    header.size = out->size;
    if (!out->failed)
        memcpy(out->bytes, &header, sizeof header);
}

static void note_obstacles(cutter *job) {
    const obstacle *obstacles = baked_at(job->baked, job->baked->obstacles);
    for (uint32_t i = 0; i < job->baked->obstacles.count; i++) {
        uint32_t child = obstacles[i].tree.child;
        if (child & CHILD_PACKET)
            job->packet_obstacles[child & ~CHILD_PACKET] = i + 1;
        else
            job->notes[child].obstacle = i + 1;
    }
}

void cut_scene(const scene *scene, part_listener *listen, void *context, byte_buffer *first) {
    const baked_scene *baked = scene->baked;
    cutter job = {.scene = scene,
                  .baked = baked,
                  .nodes = baked_at(baked, baked->nodes),
                  .packets = baked_at(baked, baked->packets),
                  .notes = calloc(baked->nodes.count + 1, sizeof(node_note)),
                  .packet_obstacles = calloc(baked->packets.count + 1, sizeof(uint32_t)),
                  .listen = listen,
                  .context = context};
    part_writer *writer = calloc(1, sizeof *writer);
    *first = (byte_buffer){.failed = true};
    if (job.notes && job.packet_obstacles && writer) {
        note_obstacles(&job);
        choose_cuts(&job);
        write_first(&job, writer);
        *first = writer->out;
        first->failed |= job.failed;
    }
    free(writer);
    free(job.packet_obstacles);
    free(job.notes);
}
