#include "scene/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "collision/geometry/baked.h"

// The baked block's, which does for the rest too.
enum { ALIGNMENT = 64 };

// One walk serves for both directions.
typedef struct {
    FILE *file;
    bool reading, failed;
    list allocated; // Of pointers, to free if reading fails.
} stream;

static void pass(stream *stream, void *bytes, size_t size) {
    if (!stream->failed && size)
        stream->failed = (stream->reading ? fread(bytes, size, 1, stream->file)
                                          : fwrite(bytes, size, 1, stream->file)) != 1;
}

// `address` is that of a pointer, which may be NULL; and `size` matters only when writing. Returns
// whether there is anything there to go on with.
static bool pass_block(stream *stream, void *address, size_t size) {
    void **block = address;
    if (stream->failed || !*block)
        return false;
    pass(stream, &size, sizeof size);
    if (stream->reading && !stream->failed) {
        void **noted = list_add(&stream->allocated, 1);
        stream->failed = !noted || posix_memalign(noted, ALIGNMENT, size ? size : 1) != 0;
        *block = stream->failed ? NULL : *noted;
    }
    pass(stream, *block, size);
    return !stream->failed;
}

// Returns how many elements there are to go on with.
static size_t pass_array(stream *stream, void *address, size_t count, size_t each) {
    return pass_block(stream, address, count * each) ? count : 0;
}

#define PASS_ARRAY(stream, array, count) pass_array(stream, &(array), count, sizeof *(array))

static void pass_text(stream *stream, char **text) {
    pass_block(stream, text, *text && !stream->reading ? strlen(*text) + 1 : 0);
}

static size_t pass_list(stream *stream, list *list) {
    if (stream->reading)
        list->capacity = list->count;
    return pass_array(stream, &list->items, list->count, list->size);
}

static void pass_texts(stream *stream, list *texts) {
    for (size_t i = 0, count = pass_list(stream, texts); i < count; i++)
        pass_text(stream, (char **)texts->items + i);
}

static void pass_url(stream *stream, const scene_description *description, placement *placement) {
    size_t file = 0;
    while (!stream->reading && file < description->file_count &&
           description->files[file].url != placement->url)
        file++;
    pass(stream, &file, sizeof file);
    if (stream->reading && !stream->failed)
        placement->url = file < description->file_count ? description->files[file].url : NULL;
}

static void pass_object(stream *stream, const scene_description *description,
                        source_object *object) {
    pass_text(stream, &object->name);
    pass_text(stream, &object->parent.name);
    pass_url(stream, description, &object->placement);
    pass_texts(stream, &object->joint.tools);
    pass_text(stream, &object->joint.labels[0]);
    pass_text(stream, &object->joint.labels[1]);
    pass_list(stream, &object->joint.keyframes);
    for (size_t i = 0, count = pass_list(stream, &object->conditions); i < count; i++) {
        source_condition *condition = (source_condition *)object->conditions.items + i;
        pass_text(stream, &condition->object);
        pass_text(stream, &condition->place);
        pass_text(stream, &condition->at);
    }
}

static void pass_socket(stream *stream, source_socket *socket) {
    pass_text(stream, &socket->name);
    pass_text(stream, &socket->parent.name);
    for (size_t i = 0, count = PASS_ARRAY(stream, socket->accepts, socket->accept_count); i < count;
         i++)
        pass_text(stream, &socket->accepts[i]);
}

static void pass_file(stream *stream, source_file *file) {
    pass_text(stream, &file->url);
    if (stream->reading)
        *file = (source_file){.url = file->url, .kind = file->kind};
}

// Baking has dropped the meshes' vertices and triangles.
static void pass_description(stream *stream, scene_description *all) {
    pass_text(stream, &all->name);
    for (size_t i = 0, count = PASS_ARRAY(stream, all->files, all->file_count); i < count; i++)
        pass_file(stream, &all->files[i]);
    for (size_t i = 0, count = PASS_ARRAY(stream, all->world, all->world_count); i < count; i++)
        pass_url(stream, all, &all->world[i]);
    for (size_t i = 0, count = PASS_ARRAY(stream, all->objects, all->object_count); i < count; i++)
        pass_object(stream, all, &all->objects[i]);
    for (size_t i = 0, count = PASS_ARRAY(stream, all->sockets, all->socket_count); i < count; i++)
        pass_socket(stream, &all->sockets[i]);
    for (size_t i = 0, count = PASS_ARRAY(stream, all->zones, all->zone_count); i < count; i++) {
        pass_text(stream, &all->zones[i].name);
        pass_text(stream, &all->zones[i].parent.name);
    }
    PASS_ARRAY(stream, all->parts, all->part_count);
    PASS_ARRAY(stream, all->object_meshes, all->object_mesh_count);
    PASS_ARRAY(stream, all->spawns, all->spawn_count);
    pass_texts(stream, &all->layers);
    pass_list(stream, &all->intersections);
    pass_list(stream, &all->layer_nodes);
    pass_texts(stream, &all->warnings);
}

static void pass_scene(stream *stream, scene **address) {
    if (!pass_block(stream, address, sizeof **address))
        return;
    scene *scene = *address;
    pass_description(stream, &scene->description);
    pass_block(stream, &scene->baked, stream->reading ? 0 : scene->baked->size);
}

bool transfer_write(FILE *out, const scene *scene) {
    stream stream = {.file = out};
    pass_scene(&stream, (void *)&scene);
    return !stream.failed;
}

scene *transfer_read(FILE *in) {
    stream stream = {in, .reading = true, .allocated = LIST_OF(void *)};
    scene placeholder;
    scene *scene = &placeholder;
    pass_scene(&stream, &scene);
    for (size_t i = 0; stream.failed && i < stream.allocated.count; i++)
        free(((void **)stream.allocated.items)[i]);
    list_free(&stream.allocated);
    return stream.failed ? NULL : scene;
}
