#include "server/cli/import.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/flags.h"
#include "server/runtime/limits.h"
#include "server/runtime/log.h"
#include "server/storage/redis/request.h"
#include "server/storage/redis/stream.h"
#include "server/storage/sqlite/event_store.h"
#include "server/storage/sqlite/room_store.h"

enum { IMPORT_DATA, IMPORT_REDIS, IMPORT_COUNT };

static const flag_row rows[IMPORT_COUNT] = {{"--data", "HOLDFAST_DATA", "DIR", NULL},
                                            {"--redis", "HOLDFAST_REDIS", "URL", NULL}};

typedef struct {
    requester from;
    event_source log;
    failure *error;
    bool failed;
    char room[PROTO_MAX_ROOM_NAME + 1]; // Of the last row.
    bool skipping;                      // That room.
    size_t copied, skipped, damaged;
} importer;

// Sends the call, whose reply must begin with `word`, and gives the number after that.
static bool expect(importer *job, const char *word, uint64_t *number) {
    redisReply *reply = redis_ask(&job->from.link);
    if (!reply)
        return failure_set(job->error, "%s", job->from.link.cause.message);
    const char *answer = redis_text(reply, 0);
    bool expected = strcmp(answer, word) == 0 ||
                    failure_set(job->error, "cannot import the room %s: %s", job->room,
                                strcmp(answer, "full") == 0 ? "the cluster can take no more rooms"
                                                            : "a server is using it");
    if (number)
        *number = (uint64_t)redis_part(reply, 1)->integer;
    freeReplyObject(reply);
    return expected;
}

static bool is_in_cluster(importer *job, bool *known) {
    redis_begin_call(&job->from.link, "knows");
    redis_add_text(&job->from.link, job->room);
    uint64_t count = 0;
    bool answered = expect(job, "known", &count);
    *known = count > 0;
    return answered;
}

static void add_entry(const logged_event *entry, void *link) {
    stream_add_entry(link, entry);
}

static bool copy_events(importer *job, uint64_t fence) {
    for (event_page page = {.more = true}; page.more;) {
        request_keep(&job->from, job->room, &(room_news){.fence = fence});
        event_query query = {.after = page.next, .limit = LIMIT_PAGE};
        if (!event_source_read(job->log, job->room, &query,
                               (event_reader){add_entry, &job->from.link}, &page, job->error) ||
            !expect(job, "kept", NULL))
            return false;
    }
    return true;
}

// The record goes last, since it is what makes the room known.
static bool copy_row(importer *job, const store_row *row, bool with_events) {
    room_news news = {
        .releases = true, .scene = row->scene, .touched = row->touched, .record = row->record};
    request_claim(&job->from, job->room, &(catalog){0});
    if (!expect(job, "claimed", &news.fence) || (with_events && !copy_events(job, news.fence)))
        return false;
    request_keep(&job->from, job->room, &news);
    return expect(job, "released", NULL);
}

static bool import_row(importer *job, const store_row *row) {
    if (!row->record.size) {
        log_line("the record of the room %s on the scene %s is damaged", row->room, row->scene);
        job->damaged++;
        return true;
    }
    bool first = strcmp(row->room, job->room) != 0;
    if (first) {
        memcpy(job->room, row->room, sizeof job->room);
        if (!is_in_cluster(job, &job->skipping))
            return false;
        job->skipped += job->skipping;
        job->copied += !job->skipping;
        if (job->skipping)
            printf("left as the cluster has it: %s\n", job->room);
    }
    return job->skipping || copy_row(job, row, first);
}

static bool visit(const store_row *row, void *context) {
    importer *job = context;
    job->failed = !import_row(job, row);
    return !job->failed;
}

static bool import_store(store *saved, event_store *log, const redis_url *redis, failure *error) {
    importer job = {
        .from = requester_create(redis), .log = event_store_source(log), .error = error};
    bool done = redis_connect(&job.from.link)
                    ? store_visit(saved, visit, &job, error) && !job.failed
                    : failure_set(error, "%s", job.from.link.cause.message);
    redis_close(&job.from.link);
    if (!done)
        return false;
    printf("rooms copied: %zu; already in the cluster: %zu\n", job.copied, job.skipped);
    return !job.damaged || failure_set(error, "damaged records were left out: %zu", job.damaged);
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
           (store_exists(*folder) || failure_set(error, "%s has no " STORE_FILE, *folder));
}

int import_run(int count, char **arguments) {
    signal(SIGPIPE, SIG_IGN);
    const char *folder = NULL;
    redis_url redis;
    failure error;
    bool bad_input = !read_options(count, arguments, &folder, &redis, &error);
    store *saved = bad_input ? NULL : store_open(folder, &bad_input, &error);
    event_store *log =
        saved ? event_store_open(folder, (event_store_retention){0}, &bad_input, &error) : NULL;
    bool done = log && import_store(saved, log, &redis, &error);
    event_store_close(log);
    store_close(saved);
    if (done)
        return EXIT_SUCCESS;
    log_line("%s", error.message);
    return bad_input ? EXIT_USAGE : EXIT_FAILURE;
}
