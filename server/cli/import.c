#include "server/cli/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/files.h"
#include "server/runtime/limits.h"
#include "server/runtime/log.h"
#include "server/storage/redis/rooms.h"
#include "server/storage/redis/scenes.h"
#include "server/storage/sqlite/event_store.h"
#include "server/storage/sqlite/room_store.h"
#include "server/storage/sqlite/sqlite_storage.h"

enum { IMPORT_DATA, IMPORT_REDIS, IMPORT_COUNT };

static const flag_row rows[IMPORT_COUNT] = {{"--data", "HOLDFAST_DATA", "DIR", NULL},
                                            {"--redis", "HOLDFAST_REDIS", "URL", NULL}};

typedef struct {
    redis_connection redis;
    event_store *event_store;
    catalog scenes; // Only the names of the rows so far: a claim has to know its room's upload.
    failure *error;
    bool failed;
    char room[PROTO_MAX_ROOM_NAME + 1]; // Of the last row.
    bool skipping;                      // That room.
    size_t copied, skipped, damaged;
} importer;

// Sends the call, whose reply must begin with `word`, and gives the number after that.
static bool expect(importer *importer, const char *word, uint64_t *number) {
    redisReply *reply = redis_ask(&importer->redis);
    if (!reply)
        return failure_set(importer->error, "%s", importer->redis.cause.message);
    const char *answer = redis_text(reply, 0);
    bool expected = strcmp(answer, word) == 0 ||
                    failure_set(importer->error, "cannot import the room %s: %s", importer->room,
                                strcmp(answer, "full") == 0 ? "the cluster can take no more rooms"
                                                            : "a server is using it");
    if (number)
        *number = (uint64_t)redis_part(reply, 1)->integer;
    freeReplyObject(reply);
    return expected;
}

static void add_event(const logged_event *event, void *redis) {
    redis_add_event(redis, event);
}

static bool copy_events(importer *importer, uint64_t fence) {
    for (event_page page = {.more = true}; page.more;) {
        redis_begin_update(&importer->redis, importer->room, &(redis_update){.fence = fence});
        event_query query = {.after = page.next, .limit = LIMIT_PAGE};
        event_search search = {importer->room, &query, add_event, &importer->redis, &page};
        if (!event_store_read(importer->event_store, &search, importer->error) ||
            !expect(importer, "kept", NULL))
            return false;
    }
    return true;
}

// The saved room goes last, since it is what makes the room known.
static bool copy_row(importer *importer, const room_row *row, bool with_events) {
    redis_update update = {
        .releases = true, .scene = row->scene, .touched = row->touched, .saved = row->saved};
    catalog_note_unloadable(&importer->scenes, row->scene, "it is being imported");
    redis_begin_claim(&importer->redis, importer->room, &importer->scenes);
    if (!expect(importer, "claimed", &update.fence) ||
        (with_events && !copy_events(importer, update.fence)))
        return false;
    redis_begin_update(&importer->redis, importer->room, &update);
    return expect(importer, "released", NULL);
}

static bool import_row(importer *importer, const room_row *row) {
    if (!row->saved.size) {
        log_line("the record of the room %s on the scene %s is damaged", row->room, row->scene);
        importer->damaged++;
        return true;
    }
    bool first = strcmp(row->room, importer->room) != 0;
    if (first) {
        memcpy(importer->room, row->room, sizeof importer->room);
        redis_begin_call(&importer->redis, "knows");
        redis_add_text(&importer->redis, importer->room);
        uint64_t known = 0;
        if (!expect(importer, "known", &known))
            return false;
        importer->skipping = known > 0;
        importer->skipped += importer->skipping;
        importer->copied += !importer->skipping;
        if (importer->skipping)
            printf("left as the cluster has it: %s\n", importer->room);
    }
    return importer->skipping || copy_row(importer, row, first);
}

static bool visit(const room_row *row, void *context) {
    importer *importer = context;
    importer->failed = !import_row(importer, row);
    return !importer->failed;
}

static bool import_stores(room_store *rooms, event_store *events, const redis_url *url,
                          failure *error) {
    importer importer = {.redis.url = url, .event_store = events, .error = error};
    bool done = redis_connect(&importer.redis)
                    ? room_store_export(rooms, visit, &importer, error) && !importer.failed
                    : failure_set(error, "%s", importer.redis.cause.message);
    redis_close(&importer.redis);
    catalog_free(&importer.scenes);
    if (!done)
        return false;
    printf("rooms copied: %zu; already in the cluster: %zu\n", importer.copied, importer.skipped);
    return !importer.damaged ||
           failure_set(error, "damaged records were left out: %zu", importer.damaged);
}

static bool import_upload(redis_connection *redis, const char *folder, const char *name,
                          failure *error) {
    int scratch = upload_folder_read(folder, name, error);
    byte_span glb = {0};
    bool done = scratch >= 0 &&
                (files_map(scratch, &glb) || failure_set(error, "%s: %s", name, strerror(errno)));
    redis_scene_outcome outcome = done ? redis_add_scene(redis, name, glb) : REDIS_SCENE_FAILED;
    if (outcome == REDIS_SCENE_DONE || outcome == REDIS_SCENE_EXISTS)
        printf("scene %s: %s\n",
               outcome == REDIS_SCENE_DONE ? "copied" : "left as the cluster has it", name);
    else if (done)
        done = failure_set(error, "cannot import the scene %s: %s", name, redis->cause.message);
    files_unmap(&glb);
    if (scratch >= 0)
        close(scratch);
    return done;
}

static bool import_uploads(const char *folder, const redis_url *url, failure *error) {
    redis_connection redis = REDIS_SCENES_CONNECTION(url);
    list names = upload_folder_list(folder);
    bool done = true;
    for (size_t i = 0; done && i < names.count; i++)
        done = import_upload(&redis, folder, list_string(&names, i), error);
    list_free_strings(&names);
    redis_close(&redis);
    return done;
}

static bool read_options(int count, char **arguments, const char **folder, redis_url *redis,
                         failure *error) {
    flag_setting given[IMPORT_COUNT];
    size_t operands = 0;
    if (!flags_read(rows, IMPORT_COUNT, count, arguments, given, &operands, error))
        return false;
    *folder = given[IMPORT_DATA].text;
    if (operands || !*folder || !given[IMPORT_REDIS].text)
        return failure_set(error, "import takes --data DIR and --redis URL, and nothing else");
    return redis_url_parse(given[IMPORT_REDIS].text, given[IMPORT_REDIS].source, redis, error) &&
           (sqlite_storage_exists(*folder) ||
            failure_set(error, "%s has no " SQLITE_ROOMS_FILE, *folder));
}

int import_command(int count, char **arguments, failure *error) {
    signal(SIGPIPE, SIG_IGN);
    const char *folder = NULL;
    redis_url redis;
    bool bad_input = !read_options(count, arguments, &folder, &redis, error);
    room_store *rooms = bad_input ? NULL : room_store_open(folder, &bad_input, error);
    event_store *events =
        rooms ? event_store_open(folder, (event_retention){0}, &bad_input, error) : NULL;
    bool done = events && import_uploads(folder, &redis, error) &&
                import_stores(rooms, events, &redis, error);
    event_store_close(events);
    room_store_close(rooms);
    return done ? EXIT_SUCCESS : bad_input ? EXIT_USAGE : EXIT_FAILURE;
}
