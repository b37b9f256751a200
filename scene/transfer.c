#include "scene/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "scene/convex/hull_tree.h"

// The baked block's, which does for the rest too.
enum { ALIGNMENT = 64 };

// One walk serves for both directions.
typedef struct {
    description_visitor visitor; // First, so that it leads to its stream.
    FILE *file;
    bool reading, failed;
    list allocated; // Of pointers, to free if reading fails.
} stream;

static void pass(stream *stream, void *bytes, size_t size) {
    if (!stream->failed && size)
        stream->failed = (stream->reading ? fread(bytes, size, 1, stream->file)
                                          : fwrite(bytes, size, 1, stream->file)) != 1;
}

// `size` matters only when writing. When reading, the pointer is replaced.
static bool pass_block(description_visitor *visitor, void **block, size_t size) {
    stream *stream = (void *)visitor;
    if (size == DESCRIPTION_TEXT && !stream->reading)
        size = strlen(*block) + 1;
    pass(stream, &size, sizeof size);
    if (stream->reading && !stream->failed) {
        void **noted = list_add(&stream->allocated, 1);
        stream->failed = !noted || posix_memalign(noted, ALIGNMENT, size ? size : 1) != 0;
        *block = stream->failed ? NULL : *noted;
    }
    pass(stream, *block, size);
    return !stream->failed;
}

// A placement borrows its URL from a file.
static void pass_url(stream *stream, const scene_description *description, placement *placement) {
    size_t file = 0;
    while (!stream->reading && file < description->file_count &&
           description->files[file].url != placement->url)
        file++;
    pass(stream, &file, sizeof file);
    if (stream->reading)
        placement->url = file < description->file_count ? description->files[file].url : NULL;
}

static void pass_contents(stream *stream, scene *scene) {
    scene_description *description = &scene->description;
    description_walk(description, &stream->visitor);
    for (size_t i = 0; !stream->failed && i < description->world_count; i++)
        pass_url(stream, description, &description->world[i]);
    for (size_t i = 0; !stream->failed && i < description->object_count; i++)
        pass_url(stream, description, &description->objects[i].placement);
    pass_block(&stream->visitor, (void **)&scene->baked, stream->reading ? 0 : scene->baked->size);
    pass_block(&stream->visitor, (void **)&scene->hulls, stream->reading ? 0 : scene->hulls->size);
}

bool transfer_write(FILE *out, const scene *scene) {
    stream stream = {{pass_block, NULL}, .file = out};
    void *block = (void *)scene;
    if (pass_block(&stream.visitor, &block, sizeof *scene))
        pass_contents(&stream, block);
    return !stream.failed;
}

scene *transfer_read(FILE *in) {
    stream stream = {{pass_block, NULL}, in, .reading = true, .allocated = LIST_OF(void *)};
    void *block = NULL;
    if (pass_block(&stream.visitor, &block, 0))
        pass_contents(&stream, block);
    scene *scene = stream.failed ? NULL : block;
    for (size_t i = 0; scene && i < scene->description.file_count; i++)
        scene->description.files[i].embedded = NULL;
    for (size_t i = 0; !scene && i < stream.allocated.count; i++)
        free(((void **)stream.allocated.items)[i]);
    list_free(&stream.allocated);
    return scene;
}
