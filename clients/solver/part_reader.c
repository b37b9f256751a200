#include "clients/solver/part_reader.h"

#include <string.h>

#include "collision/geometry/packet.h"

typedef struct {
    region extent;
    uint32_t child;
} subtree;

typedef union {
    vec3 at;
    uint32_t bits[3];
} point;

typedef struct {
    part *part;
    const uint8_t *at;
    uint32_t next_packet, shape;
    bool failed;
    subtree numbered;
    const box_node *finished; // The last node that was, and so in the end the root.
    point last;
    uint32_t corner_count;
    union {
        packet packet;
        part part;
    } scratch; // Stands in for the blocks that there is no memory for.
    vec3 recent[PART_RECENT_CORNERS];
} part_reader;

static void *allocate(part_reader *reader, size_t size) {
    void *block = arena_allocate(&reader->part->own.blocks, size);
    reader->part->own.block_count++;
    reader->failed |= !block;
    return block ? block : &reader->scratch;
}

static uint32_t read_number(part_reader *reader) {
    uint32_t byte = *reader->at++;
    return byte < 128 ? byte : (byte & 127) | read_number(reader) << 7;
}

static uint32_t read_signed(part_reader *reader) {
    uint32_t number = read_number(reader);
    return number >> 1 ^ -(number & 1);
}

static vec3 read_point(part_reader *reader) {
    for (int axis = 0; axis < 3; axis++)
        reader->last.bits[axis] += read_signed(reader);
    return reader->last.at;
}

static vec3 read_corner(part_reader *reader) {
    uint32_t ago = read_number(reader);
    vec3 *corner = &reader->recent[(reader->corner_count - ago) % PART_RECENT_CORNERS];
    if (ago == 0) {
        *corner = read_point(reader);
        reader->corner_count++;
    }
    return reader->last.at = *corner;
}

static void read_packet(part_reader *reader, uint32_t count, subtree *tree) {
    triangle faces[PACKET_SIZE];
    for (uint32_t i = 0; i < 3 * count; i++)
        tree->extent = region_with(tree->extent, faces[i / 3].corner[i % 3] = read_corner(reader));
    packet *made = allocate(reader, sizeof *made);
    packet_fill(made, faces, count);
    tree->child = CHILD_PACKET | reader->next_packet;
    bvh_packets[reader->next_packet++] = made;
}

void part_set_missing(part *missing) {
    nodes_append(&missing->root, 0,
                 branch_around(missing->extent, CHILD_PACKET | missing->first_packet));
}

static void read_name(part_reader *reader, subtree *tree) {
    part *named = allocate(reader, sizeof *named);
    memcpy(named->name, reader->at, PART_NAME_BYTES);
    reader->at += PART_NAME_BYTES;
    tree->extent.low = read_point(reader);
    tree->extent.high = read_point(reader);
    tree->child = bvh_child(&named->root);
    named->extent = tree->extent;
    named->size = read_number(reader);
    named->first_packet = reader->next_packet;
    reader->next_packet += named->packet_count = read_number(reader);
    named->shape = reader->shape;
    part_set_missing(named);
    if (reader->failed)
        return;
    named->next = reader->part->own.first_child;
    reader->part->own.first_child = named;
}

static void read_tree(part_reader *reader, subtree *tree);

static void read_obstacle(part_reader *reader, subtree *tree) {
    listed_obstacle *listed = allocate(reader, sizeof *listed);
    obstacle *made = &listed->obstacle;
    for (int i = 0; i < PART_BOX_NUMBERS; i++)
        ((float *)&made->box)[i] = (float)(int32_t)read_signed(reader) / PART_BOX_STEPS;
    made->filters = (uint16_t)read_number(reader);
    made->layer = (uint16_t)read_number(reader);
    read_tree(reader, tree);
    made->tree = branch_around(tree->extent, tree->child);
    made->box.centre = vec_add(made->box.centre, made->tree.centre);
    listed->next = reader->part->own.obstacles;
    reader->part->own.obstacles = listed;
}

static void read_node(part_reader *reader, uint32_t count, subtree *tree) {
    box_node *node = allocate(reader, sizeof *node);
    node_clear(node);
    for (uint32_t lane = 0; lane < count; lane++) {
        subtree below;
        read_tree(reader, &below);
        node_set(node, lane, branch_around(below.extent, below.child));
        tree->extent = region_union(tree->extent, below.extent);
    }
    tree->child = bvh_child(node);
    reader->finished = node;
}

static void read_tree(part_reader *reader, subtree *tree) {
    uint32_t tag = read_number(reader);
    tree->extent = REGION_EMPTY;
    if (tag <= TAG_PACKET) {
        read_node(reader, tag - TAG_NODE, tree);
    } else if (tag < TAG_PART) {
        read_packet(reader, tag - TAG_PACKET, tree);
    } else if (tag == TAG_PART) {
        read_name(reader, tree);
    } else if (tag == TAG_OBSTACLE) {
        read_obstacle(reader, tree);
    } else {
        if (tag == TAG_NUMBERED) {
            reader->next_packet = read_number(reader);
            read_tree(reader, &reader->numbered);
        }
        *tree = reader->numbered;
    }
}

bool part_read_first(part *first, baked_scene *baked) {
    part_reader reader = {.part = first, .at = baked_at(baked, baked->packets)};
    subtree top;
    baked_layer *layer = (baked_layer *)baked_at(baked, baked->layers);
    for (uint32_t left = (uint32_t)baked->layers.count; left > 0; left--, layer++) {
        for (static_tree tree = TREE_BODY; tree < STATIC_TREES; tree++) {
            if (!(layer->filled >> tree & 1))
                continue;
            read_tree(&reader, &top);
            layer->trees[tree].child = top.child;
        }
    }
    while (reader.shape < (uint32_t)baked->shapes.count) {
        object_shape *shape = (object_shape *)baked_shape(baked, reader.shape++);
        read_tree(&reader, &top);
        shape->root = top.child;
    }
    return !reader.failed;
}

bool part_read(part *missing, const uint8_t *bytes) {
    part_reader reader = {.part = missing,
                          .at = bytes + PART_NAME_BYTES,
                          .next_packet = missing->first_packet,
                          .shape = missing->shape,
                          .finished = &missing->root};
    subtree top;
    read_tree(&reader, &top);
    missing->root = *reader.finished;
    return !reader.failed;
}
