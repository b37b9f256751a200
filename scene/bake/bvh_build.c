#include "scene/bake/bvh_build.h"

#include "scene/bake/split.h"

// A cluster is no wider than this on the ground, unless it is a single packet.
#define CLUSTER_WIDTH 4.0F

// A triangle this thin for its length has no normal worth trusting in single precision.
#define SLIVER_RATIO 1e-5

// From this depth on groups are simply halved, so that no tree outgrows BVH_MAX_DEPTH.
enum { BALANCED_DEPTH = 20 };

typedef struct {
    forest *trees;
    cluster_listener *listen;
    void *context;
} planting;

static void fill_lane(packet *out, unsigned lane, const triangle *face) {
    float longest2 = 0;
    for (int k = 0; k < 3; k++) {
        out->corner[k][0][lane] = face->corner[k].x;
        out->corner[k][1][lane] = face->corner[k].y;
        out->corner[k][2][lane] = face->corner[k].z;
        longest2 =
            max_f(longest2, vec_length2(vec_sub(face->corner[k], face->corner[(k + 1) % 3])));
    }
    double normal[3];
    double length = triangle_area_vector(face, normal);
    for (int axis = 0; axis < 3 && length > SLIVER_RATIO * longest2; axis++)
        out->normal[axis][lane] = (float)(normal[axis] / length);
}

static void mark_first_uses(packet *out, const triangle *faces) {
    for (unsigned i = 0; i < 3 * out->count; i++) {
        vec3 a = faces[i / 3].corner[i % 3];
        vec3 b = faces[i / 3].corner[(i + 1) % 3];
        bool corner_seen = false;
        bool edge_seen = false;
        for (unsigned j = 0; j < i - i % 3; j++) {
            const vec3 *earlier = faces[j / 3].corner;
            if (!vec_equal(a, earlier[j % 3]))
                continue;
            corner_seen = true;
            edge_seen |= vec_equal(b, earlier[(j + 1) % 3]) || vec_equal(b, earlier[(j + 2) % 3]);
        }
        out->new_corners |= (uint32_t)!corner_seen << i;
        out->new_edges |= (uint32_t)!edge_seen << i;
    }
}

static bool add_packet(forest *trees, group members, uint32_t *child) {
    *child = CHILD_PACKET | (uint32_t)trees->packets.count;
    packet *out = list_add(&trees->packets, 1);
    if (!out)
        return false;
    out->count = (uint32_t)members.count;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++)
        fill_lane(out, lane, &members.faces[lane < members.count ? lane : 0]);
    mark_first_uses(out, members.faces);
    return true;
}

// Grown by the rounding error of its own centre, so that it encloses its triangles exactly.
static branch branch_around(region extent) {
    vec3 centre = vec_lerp(extent.low, extent.high, 0.5F);
    vec3 half = vec_max(vec_sub(extent.high, centre), vec_sub(centre, extent.low));
    float slack = 1e-6F + 2e-7F * (vec_length(centre) + vec_length(half));
    return (branch){.centre = centre, .half = vec_add(half, (vec3){slack, slack, slack})};
}

// Splits the largest group that is more than a packet, until a node is full.
static unsigned divide(group whole, int depth, group parts[PACKET_SIZE]) {
    unsigned count = 1;
    parts[0] = whole;
    for (; count < PACKET_SIZE; count++) {
        group *largest = NULL;
        for (group *part = parts; part < parts + count; part++) {
            if (part->count <= PACKET_SIZE)
                continue;
            if (!largest || (depth < BALANCED_DEPTH ? group_cost(*part) > group_cost(*largest)
                                                    : part->count > largest->count))
                largest = part;
        }
        if (!largest)
            break;
        parts[count] = depth < BALANCED_DEPTH ? group_split(largest) : group_halve(largest);
    }
    return count;
}

static bool grow(planting job, group members, int depth, branch *tree) {
    *tree = branch_around(members.extent);
    bool cluster =
        members.count <= PACKET_SIZE || (members.count <= FOREST_CLUSTER_SIZE &&
                                         2 * max_f(tree->half.x, tree->half.z) <= CLUSTER_WIDTH);
    if (members.count <= PACKET_SIZE) {
        if (!add_packet(job.trees, members, &tree->child))
            return false;
    } else {
        planting below = {job.trees, cluster ? NULL : job.listen, job.context};
        group parts[PACKET_SIZE];
        branch branches[PACKET_SIZE];
        unsigned count = divide(members, depth, parts);
        for (unsigned i = 0; i < count; i++)
            if (!grow(below, parts[i], depth + 1, &branches[i]))
                return false;
        if (!forest_join(job.trees, branches, count, &tree->child))
            return false;
    }
    return !cluster || !job.listen || job.listen(*tree, members.faces, members.count, job.context);
}

bool forest_plant(forest *trees, triangle *faces, size_t count, cluster_listener *listen,
                  void *context, branch *tree) {
    return grow((planting){trees, listen, context}, group_of(faces, count), 0, tree);
}

bool forest_join(forest *trees, const branch *branches, unsigned count, uint32_t *node) {
    if (count == 1 && !(branches[0].child & CHILD_PACKET)) {
        *node = branches[0].child;
        return true;
    }
    *node = (uint32_t)trees->nodes.count;
    box_node *added = list_add(&trees->nodes, 1);
    if (!added)
        return false;
    node_clear(added);
    for (unsigned lane = 0; lane < count; lane++)
        node_set(added, lane, branches[lane]);
    return true;
}

mesh_bvh forest_surface(const forest *trees, uint32_t node) {
    const box_node *nodes = trees->nodes.items;
    return (mesh_bvh){nodes + node, 1, nodes, trees->packets.items};
}

void forest_free(forest *trees) {
    list_free(&trees->packets);
    list_free(&trees->nodes);
}
