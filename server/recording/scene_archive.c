#include "server/recording/scene_archive.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/recording/file_reader.h"
#include "server/recording/recording_dir.h"
#include "server/runtime/files.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

#define FOLDER "%s/scene-versions"
#define SUFFIX ".hfs"
#define MAGIC "HOLDFSCN 1 "

// The first line is the magic and the size of the index.
enum {
    SIZE_DIGITS = 8,
    HEAD_BYTES = sizeof MAGIC - 1 + SIZE_DIGITS + 1,
    MOST_INDEX_BYTES = 16 << 20
};

static file_path path_of(const char *data, const char *version) {
    return file_path_format(FOLDER "/%s" SUFFIX, data, version);
}

// ---- Reading

static bool read_entry(char *line, uint64_t start, uint64_t end, archived_file *file) {
    uint64_t offset = strtoull(line, &line, 10);
    uint64_t size = strtoull(line, &line, 10);
    *file = (archived_file){line + (*line == ' '), start + offset, size};
    return offset <= end - start && size <= end - start - offset;
}

static bool read_index(scene_archive *archive) {
    char head[HEAD_BYTES + 1] = "";
    struct stat status;
    if (fstat(archive->descriptor, &status) != 0 ||
        pread(archive->descriptor, head, HEAD_BYTES, 0) != HEAD_BYTES ||
        strncmp(head, MAGIC, strlen(MAGIC)) != 0)
        return false;
    size_t size = strtoul(head + strlen(MAGIC), NULL, 10);
    if (size > MOST_INDEX_BYTES || HEAD_BYTES + size > (uint64_t)status.st_size)
        return false;
    char *rest = archive->index = memory_zeroed(size + 1, 1);
    bool whole = pread(archive->descriptor, rest, size, HEAD_BYTES) == (ssize_t)size;
    archive->name = strsep(&rest, "\n");
    archive->layout = strsep(&rest, "\n");
    while (whole && rest && *rest)
        whole = read_entry(strsep(&rest, "\n"), HEAD_BYTES + size, (uint64_t)status.st_size,
                           memory_add(&archive->files));
    return whole && archive->files.count;
}

bool scene_archive_open(const char *data, scene_version version, scene_archive *archive) {
    *archive = (scene_archive){.descriptor = open(path_of(data, version.text).text,
                                                  O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK),
                               .files = LIST_OF(archived_file)};
    if (archive->descriptor >= 0 && read_index(archive))
        return true;
    scene_archive_close(archive);
    return false;
}

void scene_archive_close(scene_archive *archive) {
    if (archive->descriptor >= 0)
        close(archive->descriptor);
    list_free(&archive->files);
    free(archive->index);
}

// A version that recordings may have been made on.
typedef struct {
    scene_version version;
    char *name, *layout;
    const served_scene *unwritten; // With a reference, if it has no archive.
    struct timespec modified;      // Of its archive.
    bool needed;
} candidate;

static void add_candidate(list *candidates, const char *name, const char *layout, candidate added) {
    added.name = memory_format("%s", name);
    added.layout = memory_format("%s", layout);
    *(candidate *)memory_add(candidates) = added;
}

// One that cannot be read may be a later release's, and is left alone.
static list list_archives(const char *data) {
    list candidates = LIST_OF(candidate);
    list names = files_list(file_path_format(FOLDER, data).text);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = list_string(&names, i);
        scene_version version = scene_version_read(name);
        scene_archive archive;
        if (!*version.text || strcmp(name + SCENE_VERSION_DIGITS, SUFFIX) != 0 ||
            !scene_archive_open(data, version, &archive))
            continue;
        struct stat status = {0};
        fstat(archive.descriptor, &status);
        add_candidate(&candidates, archive.name, archive.layout,
                      (candidate){version, .modified = status.st_mtim});
        scene_archive_close(&archive);
    }
    list_free_strings(&names);
    return candidates;
}

static void free_candidates(list *candidates) {
    candidate *all = candidates->items;
    for (size_t i = 0; i < candidates->count; i++) {
        free(all[i].name);
        free(all[i].layout);
        served_scene_release(all[i].unwritten);
    }
    list_free(candidates);
}

static candidate *find_by_layout(const list *candidates, const char *name, const char *layout) {
    candidate *all = candidates->items;
    for (size_t i = 0; name && layout && i < candidates->count; i++)
        if (strcmp(all[i].name, name) == 0 && strcmp(all[i].layout, layout) == 0)
            return &all[i];
    return NULL;
}

static candidate *find_by_version(const list *candidates, const char *version) {
    candidate *all = candidates->items;
    for (size_t i = 0; i < candidates->count; i++)
        if (strcmp(all[i].version.text, version) == 0)
            return &all[i];
    return NULL;
}

scene_version scene_archive_find(const char *data, const char *name, const char *layout) {
    list candidates = list_archives(data);
    const candidate *found = find_by_layout(&candidates, name, layout);
    scene_version version = found ? found->version : (scene_version){""};
    free_candidates(&candidates);
    return version;
}

// ---- Writing

// Files that share their bytes are written once. The first two pieces are left for the caller.
static list lay_out(const served_scene *served, byte_buffer *index) {
    list pieces = LIST_OF(byte_span);
    memory_require(list_add(&pieces, 2));
    json_t *offsets = json_object();
    uint64_t end = 0;
    memory_print(index, "%s\n%s\n", served->name, served->layout);
    for (const embedded_file *file = served->files; file->path; file++) {
        char key[64];
        snprintf(key, sizeof key, "%p %zu", (const void *)file->bytes, file->size);
        if (!json_object_get(offsets, key)) {
            json_object_set_new(offsets, key, json_integer((json_int_t)end));
            *(byte_span *)memory_add(&pieces) = (byte_span){file->bytes, file->size, NULL};
            end += file->size;
        }
        memory_print(index, "%" JSON_INTEGER_FORMAT " %zu %s\n",
                     json_integer_value(json_object_get(offsets, key)), file->size, file->path);
    }
    json_decref(offsets);
    return pieces;
}

bool scene_archive_has_space(const char *data, const served_scene *served, uint64_t most_bytes) {
    if (access(path_of(data, served->version).text, F_OK) == 0)
        return true;
    uint64_t bytes = 0;
    list names = files_list(file_path_format(FOLDER, data).text);
    for (size_t i = 0; i < names.count; i++) {
        scene_version version = scene_version_read(list_string(&names, i));
        struct stat status;
        if (*version.text && stat(path_of(data, version.text).text, &status) == 0)
            bytes += (uint64_t)status.st_size;
    }
    list_free_strings(&names);
    return bytes < most_bytes;
}

void scene_archive_write(const char *data, const served_scene *served) {
    scene_archive there;
    if (scene_archive_open(data, scene_version_read(served->version), &there)) {
        futimens(there.descriptor, NULL); // Another server may be about to remove it.
        scene_archive_close(&there);
        return;
    }
    byte_buffer head = {0}, index = {0};
    list pieces = lay_out(served, &index);
    memory_print(&head, MAGIC "%0*zu\n", SIZE_DIGITS, index.size);
    byte_span *all = pieces.items;
    all[0] = (byte_span){head.bytes, head.size, NULL};
    all[1] = (byte_span){index.bytes, index.size, NULL};
    file_path path = path_of(data, served->version);
    if (!file_path_make_folders(path) ||
        !files_replace(path.text, S_IRUSR | S_IWUSR, all, pieces.count))
        LOG(LOG_ERROR, "scene_not_kept", log_text("scene", served->name),
            log_text("file", path.text), log_text("message", strerror(errno)));
    files_page_out(served->mapped);
    list_free(&pieces);
    buffer_free(&index);
    buffer_free(&head);
}

// ---- Sweeping

typedef struct {
    const char *data;
    plain_decoder *decoder;
    list candidates;
    size_t needed;
    bool unsure; // Some recording could not be read.
} sweep;

static candidate *candidate_of(const sweep *sweep, file_reader *reader) {
    json_t *notes = file_reader_read_header(reader, BLOCK_NOTES);
    const char *version = json_string_value(json_object_get(notes, SCENE_ARCHIVE_KEY));
    json_t *welcome = version ? NULL : file_reader_read_header(reader, BLOCK_BODY);
    const json_t *scene = json_object_get(welcome, "scene");
    candidate *found =
        version
            ? find_by_version(&sweep->candidates, version)
            : find_by_layout(&sweep->candidates, json_string_value(json_object_get(scene, "name")),
                             json_string_value(json_object_get(scene, "version")));
    json_decref(welcome);
    json_decref(notes);
    return found;
}

static bool mark(const char *room, recording_id id, void *context) {
    sweep *sweep = context;
    file_reader reader;
    if (!file_reader_open(&reader, sweep->data, room, id, sweep->decoder)) {
        sweep->unsure |= errno != ENOENT;
        return true;
    }
    sweep->unsure |= reader.version > BLOCK_VERSION;
    candidate *found = reader.version == BLOCK_VERSION ? candidate_of(sweep, &reader) : NULL;
    file_reader_close(&reader);
    if (found && !found->needed) {
        found->needed = true;
        sweep->needed++;
    }
    return sweep->needed < sweep->candidates.count;
}

static void add_unwritten(list *candidates, const catalog *scenes) {
    list names = catalog_names(scenes);
    for (size_t i = 0; i < names.count; i++) {
        const served_scene *served = catalog_acquire(scenes, list_string(&names, i));
        if (served && !find_by_version(candidates, served->version))
            add_candidate(candidates, served->name, served->layout,
                          (candidate){scene_version_read(served->version), .unwritten = served});
        else
            served_scene_release(served);
    }
    list_free(&names);
}

// A server that has begun a recording on it since it was listed has touched it.
static void remove_unless_touched(const char *data, const candidate *unneeded) {
    file_path path = path_of(data, unneeded->version.text);
    struct stat status;
    if (stat(path.text, &status) == 0 && status.st_mtim.tv_sec == unneeded->modified.tv_sec &&
        status.st_mtim.tv_nsec == unneeded->modified.tv_nsec)
        unlink(path.text);
}

void scene_archive_sweep(const char *data, const catalog *scenes) {
    files_remove_leftovers(file_path_format(FOLDER, data).text);
    sweep sweep = {data, plain_decoder_create(), .candidates = list_archives(data)};
    memory_require(sweep.decoder);
    if (scenes)
        add_unwritten(&sweep.candidates, scenes);
    if (sweep.candidates.count && !recording_dir_visit(data, mark, &sweep))
        sweep.unsure = true;
    const candidate *all = sweep.candidates.items;
    for (size_t i = 0; i < sweep.candidates.count; i++) {
        if (all[i].needed && all[i].unwritten)
            scene_archive_write(data, all[i].unwritten);
        else if (!all[i].needed && !all[i].unwritten && !sweep.unsure)
            remove_unless_touched(data, &all[i]);
    }
    free_candidates(&sweep.candidates);
    plain_decoder_free(sweep.decoder);
}
