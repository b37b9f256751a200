// One set of tests for the memory, SQLite and Redis storages, and a few for what only one has.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/worker.h"
#include "server/storage/memory_storage.h"
#include "server/storage/redis/redis_storage.h"
#include "server/storage/sqlite/database.h"
#include "server/storage/sqlite/room_store.h"
#include "server/storage/sqlite/sqlite_storage.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

enum { TEXT_BYTES = 256, MAX_ROOMS = 8 };

static catalog both_scenes, yard_only, plant_only;

typedef enum { in_memory, in_sqlite, in_redis } storage_kind;

static struct {
    metrics metrics;
    FILE *redis_log;
    storage_kind kind;
    pid_t redis;
    redis_url url;
    atomic_bool draining;
    char folder[32];
} test;

static storage *tested;

// ---- Starting and stopping

static unsigned free_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(probe, (struct sockaddr *)&address, size) == 0 &&
              getsockname(probe, (struct sockaddr *)&address, &size) == 0);
    close(probe);
    return ntohs(address.sin_port);
}

static void start_redis(void) {
    test.url = (redis_url){.host = "127.0.0.1", .port = free_port()};
    char port[8];
    snprintf(port, sizeof port, "%u", test.url.port);
    int output[2];
    ck_assert_int_eq(pipe2(output, O_CLOEXEC), 0);
    test.redis = fork();
    ck_assert_int_ge(test.redis, 0);
    if (!test.redis) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // For a test that fails.
        dup2(output[1], STDOUT_FILENO);
        execlp("redis-server", "redis-server", "--bind", test.url.host, "--port", port, "--dir",
               test.folder, "--save", "", NULL);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    test.redis_log = fdopen(output[0], "r");
    for (char line[TEXT_BYTES] = ""; !strstr(line, "Ready to accept");)
        ck_assert_msg(fgets(line, sizeof line, test.redis_log), "redis-server did not start");
}

static void stop_redis(void) {
    if (!test.redis)
        return;
    kill(test.redis, SIGKILL);
    waitpid(test.redis, NULL, 0);
    fclose(test.redis_log);
    test.redis = 0;
}

static storage *open_storage(const catalog *scenes) {
    storage_options options = {scenes, &test.metrics, &test.draining, MAX_ROOMS};
    failure error = {""};
    storage *storage = test.kind == in_redis ? redis_storage_open(options, &test.url, &error)
                       : test.kind == in_sqlite
                           ? sqlite_storage_open(options, test.folder, &(bool){false}, &error)
                           : memory_storage_open(options, &error);
    ck_assert_msg(storage, "%s", error.message);
    return storage;
}

static void close_storage(void) {
    failure error = {""};
    ck_assert_msg(!tested || tested->close(tested, &error), "%s", error.message);
    tested = NULL;
}

static void restart(const catalog *scenes) {
    close_storage();
    tested = open_storage(scenes);
}

static void add_scene(catalog *scenes, const char *name) {
    if (catalog_name(scenes, name))
        return;
    scene_builder builder = builder_with_floor();
    scene *scene = builder_bake(&builder);
    builder_free(&builder);
    free(scene->description.name);
    scene->description.name = strdup(name);
    ck_assert(catalog_add(scenes, scene, &(failure){""}));
}

static void set_up(storage_kind kind) {
    add_scene(&both_scenes, "yard");
    add_scene(&both_scenes, "plant");
    add_scene(&yard_only, "yard");
    add_scene(&plant_only, "plant");
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    memset(&test, 0, sizeof test);
    test.kind = kind;
    strcpy(test.folder, "/tmp/holdfast-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(test.folder));
    if (kind == in_redis)
        start_redis();
    restart(&both_scenes);
}

static void tear_down(void) {
    close_storage();
    stop_redis();
    fixture_remove_folder(test.folder);
}

// ---- Rooms. A saved room is a text here.

typedef struct {
    opened_room room;
    completion done;
} opening;

static void note_opened(const opened_room *room, void *context) {
    opening *opening = context;
    opening->room = *room;
    completion_signal(&opening->done);
}

static void begin_opening(storage *storage, const char *room, opening *opening) {
    completion_init(&opening->done);
    storage->open_room(storage, room, (open_listener){note_opened, opening});
}

static void assert_saved(byte_buffer *saved, const char *expected) {
    ck_assert_str_eq(saved->size ? (char *)saved->bytes : "", expected);
    buffer_free(saved);
}

static lease *finish_opening(opening *opening, error_code refusal, const char *expected) {
    completion_wait(&opening->done);
    ck_assert_int_eq(opening->room.refusal, refusal);
    ck_assert(!opening->room.lease == (refusal && refusal != ERROR_STORAGE));
    assert_saved(&opening->room.saved, expected);
    return opening->room.lease;
}

static lease *open_room(const char *room, const char *expected) {
    opening opening;
    begin_opening(tested, room, &opening);
    lease *lease = finish_opening(&opening, ERROR_NONE, expected);
    ck_assert_str_eq(opening.room.room, room);
    return lease;
}

static room_update update_of(const char *scene, const char *text, bool touched) {
    return (room_update){scene, {(uint8_t *)text, strlen(text) + 1, 0, false}, 0, touched, true};
}

static void save(lease *lease, const char *scene, const char *text) {
    room_update update = update_of(scene, text, true);
    tested->save_room(tested, lease, &update);
}

// It is saved as its own name.
static void add_room(const char *room, const char *scene, bool touched) {
    lease *lease = open_room(room, "");
    room_update update = update_of(scene, room, touched);
    tested->save_room(tested, lease, &update);
    tested->close_room(tested, lease);
}

// Returns whether the room is awake.
static bool assert_found(const char *room, const char *expected) {
    byte_buffer saved = {0};
    bool awake = true;
    plain_fault fault = {0};
    ck_assert_msg(tested->find_room(tested, room, NULL, &saved, &awake, &fault), "%s",
                  fault.message);
    assert_saved(&saved, expected);
    return awake;
}

// The rooms' names are single letters.
static void note_scene(const stored_room *room, void *context) {
    const char **scene = (const char **)context + (*room->name - 'a');
    *scene = *scene ? *scene : room->scene;
}

static void assert_listed(const char *only, const char *after, size_t limit, const char *expected) {
    const char *scenes[26] = {0};
    plain_fault fault = {0};
    ck_assert(
        tested->list_rooms(tested, &(room_query){only, after, limit, note_scene, scenes}, &fault));
    char text[TEXT_BYTES] = "";
    for (int i = 0, used = 0; i < 26 && limit; limit -= scenes[i++] != NULL)
        if (scenes[i])
            used += snprintf(text + used, sizeof text - used, "%c:%s ", 'a' + i, scenes[i]);
    ck_assert_str_eq(text, expected);
}

// What a restart leaves of it.
static const char *if_durable(const char *text) {
    return tested->durable ? text : "";
}

static void a_room_opens_with_its_last_save(void) {
    ck_assert(tested->is_reachable(tested, clock_now()));
    lease *lease = open_room("r", "");
    uint64_t fence = lease->fence;
    ck_assert(!lease->lost && !lease->wanted && (fence > 0) == tested->shared);
    save(lease, "yard", "first");
    assert_found("r", "first");
    char reused[] = "second";
    save(lease, "yard", reused);
    *reused = 'X';
    tested->close_room(tested, lease);

    lease = open_room("r", "second");
    ck_assert(!tested->shared || lease->fence > fence);
    ck_assert(assert_found("r", "second") == tested->shared);
    save(lease, "yard", "third");
    tested->close_room(tested, lease);
    restart(&both_scenes);
    ck_assert(!assert_found("r", if_durable("third")));
    tested->close_room(tested, open_room("r", if_durable("third")));
}

static void a_room_that_was_never_saved_leaves_nothing(void) {
    tested->close_room(tested, open_room("r", ""));
    ck_assert(!assert_found("r", ""));
    assert_listed("", "", 9, "");
}

static void rooms_are_listed_by_name_in_pages(void) {
    for (const char *name = "dbeac"; *name; name++)
        add_room((char[]){*name, 0}, *name == 'b' ? "plant" : "yard", true);
    // The second time, they all come from the file or from Redis.
    for (int run = 0; run < 1 + tested->durable; run++, restart(&both_scenes)) {
        assert_listed("", "", 2, "a:yard b:plant ");
        assert_listed("", "b", 2, "c:yard d:yard ");
        assert_listed("", "d", 2, "e:yard ");
        assert_listed("", "e", 2, "");
        assert_listed("c", "", 2, "c:yard ");
        assert_listed("c", "c", 2, "");
        assert_listed("bb", "", 2, "");
    }
}

static void a_room_on_a_scene_that_is_not_served_waits_for_that_scene(void) {
    add_room("a", "yard", true);
    add_room("b", "yard", true);
    restart(&plant_only);
    assert_found("a", "");
    lease *lease = open_room("b", "");
    save(lease, "plant", "later");
    tested->close_room(tested, lease);
    assert_listed("", "", 1, "b:plant ");

    restart(&yard_only);
    assert_found("b", if_durable("b"));
    restart(&both_scenes);
    assert_found("b", if_durable("later"));
    assert_listed("", "", 9, if_durable("a:yard b:plant "));
}

static void a_room_that_changes_its_scene_is_found_on_the_last(void) {
    static const char *const SCENES[] = {"yard", "plant", "yard"};
    lease *lease = open_room("a", "");
    for (size_t i = 0; i < sizeof SCENES / sizeof *SCENES; i++) {
        save(lease, SCENES[i], SCENES[i]);
        assert_found("a", SCENES[i]);
    }
    tested->close_room(tested, lease);
}

// ---- Events

static void add_event(lease *lease, const char *room, logged_event event) {
    event.room = room;
    event.texts[FIELD_KIND] = event.texts[FIELD_KIND] ? event.texts[FIELD_KIND] : "reset";
    tested->add_event(tested, lease, &event);
}

static void note_number(const logged_event *event, void *numbers) {
    size_t used = strlen(numbers);
    snprintf((char *)numbers + used, TEXT_BYTES - used, "%d ", (int)event->numbers[FIELD_NUMBER]);
}

static event_page assert_events(const char *room, event_query query, const char *expected) {
    char numbers[TEXT_BYTES] = "";
    event_page page;
    plain_fault fault = {0};
    query.limit = query.limit ? query.limit : 9;
    ck_assert_msg(tested->read_events(
                      tested, &(event_search){room, &query, note_number, numbers, &page}, &fault),
                  "%s", fault.message);
    ck_assert_str_eq(numbers, expected);
    return page;
}

static void a_deleted_room_is_gone_on_every_scene_and_its_log_and_lease_stay(void) {
    add_room("a", "plant", true);
    restart(&yard_only);
    lease *lease = open_room("a", "");
    add_event(lease, "a", (logged_event){0});
    save(lease, "yard", "old");
    tested->delete_room(tested, lease);
    ck_assert(tested->sync_room(tested, "a", &(plain_fault){0}));
    assert_listed("", "", 9, "");
    assert_found("a", "");
    assert_events("a", (event_query){0}, "1 ");

    save(lease, "yard", "old");
    tested->delete_room(tested, lease);
    save(lease, "yard", "new");
    tested->close_room(tested, lease);
    assert_found("a", "new");
    restart(&plant_only);
    assert_found("a", "");
}

static void events_are_filtered_and_paged(void) {
    static const logged_event events[] = {
        {.numbers = {[FIELD_DATE] = 10, [FIELD_USER] = 1},
         .texts = {[FIELD_KIND] = "join", [FIELD_USER_NAME] = "Zoë", [FIELD_SUBJECT] = "z"}},
        {.numbers = {[FIELD_DATE] = 20, [FIELD_USER] = 1, [FIELD_OBJECT] = 7},
         .texts = {[FIELD_KIND] = "grab", [FIELD_OBJECT_NAME] = "nut"}},
        {.numbers = {[FIELD_DATE] = 30, [FIELD_USER] = 2},
         .texts = {[FIELD_KIND] = "join", [FIELD_USER_NAME] = "Al", [FIELD_SUBJECT] = "a"}},
        {.numbers = {[FIELD_DATE] = 40, [FIELD_USER] = 2, [FIELD_BY] = 1},
         .texts = {[FIELD_KIND] = "leave",
                   [FIELD_USER_NAME] = "Al",
                   [FIELD_SUBJECT] = "a",
                   [FIELD_BY_NAME] = "Zoë",
                   [FIELD_BY_SUBJECT] = "z"}}};
    lease *lease = open_room("r", "");
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        add_event(lease, "r", events[i]);
    save(lease, "yard", "r");
    assert_events("r", (event_query){.kinds = "grab,leave"}, "2 4 ");
    assert_events("r", (event_query){.user = 2}, "3 4 ");
    assert_events("r", (event_query){.object = 7}, "2 ");
    assert_events("r", (event_query){.object_name = "nut"}, "2 ");
    assert_events("r", (event_query){.person = "Zoë"}, "1 4 ");
    assert_events("r", (event_query){.person = "Zoë", .subject = "a"}, "");
    assert_events("r", (event_query){.since = 20, .has_until = true, .until = 40}, "2 3 ");
    assert_events("r", (event_query){.after = 1, .through = 3}, "2 3 ");

    event_page page = assert_events("r", (event_query){.kinds = "join", .limit = 1}, "1 ");
    ck_assert(page.more && page.next == 1 && page.newest == 4);
    page = assert_events("r", (event_query){.kinds = "join", .limit = 1, .after = 1}, "3 ");
    ck_assert(!page.more && page.next == 4);
    page = assert_events("other", (event_query){0}, "");
    ck_assert(!page.more && page.newest == 0);
    tested->close_room(tested, lease);
}

static void events_can_be_read_at_once_and_their_numbers_go_on(void) {
    for (int i = 0; i < 3; i++) {
        lease *lease = open_room("r", "");
        add_event(lease, "r", (logged_event){0});
        tested->close_room(tested, lease); // With no save.
        if (i == 1)
            assert_events("r", (event_query){0}, "1 2 ");
    }
    restart(&both_scenes);
    ck_assert_uint_eq(test.metrics.events_written, 3);
    assert_events("r", (event_query){0}, if_durable("1 2 3 "));
}

static void a_full_log_drops_floods_first_and_counts_them(void) {
    lease *lease = open_room("r", "");
    for (int i = 1; i <= LIMIT_ROOM_EVENTS + 2; i++) {
        add_event(lease, "r", (logged_event){.in_flood = i > 2 && i < 2 * LIMIT_FLOOD_EVENTS});
        if (i % LIMIT_PAGE == 0) { // So that only so many wait.
            save(lease, "yard", "r");
            assert_events("r", (event_query){.limit = 1}, "1 ");
        }
    }
    tested->close_room(tested, lease);
    event_page page = assert_events("r", (event_query){.limit = 3}, "1 2 5 ");
    ck_assert_int_eq(page.newest, LIMIT_ROOM_EVENTS + 2);
    ck_assert_uint_eq(test.metrics.events_dropped, 2);
}

// ---- Memory

static void a_new_room_pushes_out_an_untouched_one_or_else_the_longest_unused(void) {
    for (int i = 0; i < MAX_ROOMS; i++)
        add_room((char[]){(char)('a' + i), 0}, "yard", i != 2);
    tested->close_room(tested, open_room("x", ""));
    assert_found("c", "c");

    lease *newest = open_room("x", "");
    add_event(newest, "x", (logged_event){0});
    assert_found("c", "");
    lease *oldest = open_room("a", "a");
    add_room("y", "yard", true);
    save(newest, "yard", "x");
    assert_listed("", "", 3, "a:yard d:yard e:yard ");
    tested->close_room(tested, newest);
    tested->close_room(tested, oldest);
}

// ---- SQLite

static void run_sql(const char *sql) {
    char path[TEXT_BYTES];
    snprintf(path, sizeof path, "%s/" SQLITE_ROOMS_FILE, test.folder);
    sqlite3 *file;
    ck_assert(sqlite3_open(path, &file) == SQLITE_OK &&
              sqlite3_exec(file, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(file);
}

static void a_save_with_no_change_is_not_written(void) {
    add_room("r", "yard", true);
    lease *lease = open_room("r", "r");
    room_update update = update_of("yard", "a later tick", true);
    update.changed = false;
    tested->save_room(tested, lease, &update);
    assert_found("r", "r");
    tested->close_room(tested, lease);
}

static void a_damaged_room_is_refused_with_a_lease_that_deletes_it(void) {
    add_room("r", "yard", true);
    close_storage();
    run_sql("UPDATE rooms SET checksum = 1");
    restart(&both_scenes);
    plain_fault fault;
    ck_assert(!tested->find_room(tested, "r", NULL, &(byte_buffer){0}, &(bool){false}, &fault));
    ck_assert_int_eq(fault.code, ERROR_STORAGE);
    assert_listed("", "", 9, "r:yard ");
    opening opening;
    begin_opening(tested, "r", &opening);
    lease *lease = finish_opening(&opening, ERROR_STORAGE, "");
    tested->delete_room(tested, lease);
    tested->close_room(tested, lease);
    tested->close_room(tested, open_room("r", ""));
}

static void changes_that_cannot_be_written_are_read_from_memory_and_reported_at_the_end(void) {
    add_room("a", "yard", true);
    close_storage();
    run_sql("CREATE TRIGGER refuse BEFORE DELETE ON rooms BEGIN SELECT raise(FAIL, 'no'); END");
    restart(&both_scenes);
    lease *lease = open_room("a", "a");
    tested->delete_room(tested, lease);
    tested->close_room(tested, lease);
    add_room("b", "yard", true);
    assert_found("b", "b");
    assert_listed("", "", 9, "b:yard ");
    failure error;
    ck_assert(!tested->close(tested, &error) && strstr(error.message, "to 2 rooms are lost"));
    tested = NULL;
}

static bool has_row(room_store *store, const char *room) {
    byte_buffer saved = {0};
    failure error;
    ck_assert(room_store_read(store, room, &both_scenes, NULL, &saved, &error));
    bool found = saved.size > 0;
    buffer_free(&saved);
    return found;
}

static void put_row(room_store *store, char name, bool touched, double date) {
    room_row row = {{name}, "yard", touched, .saved = {.bytes = (uint8_t[]){1}, .size = 1}};
    failure error;
    ck_assert(room_store_write(store, &row, 1, date, &error));
}

static void a_full_store_drops_only_rooms_in_which_nothing_was_moved(void) {
    close_storage();
    failure error;
    room_store *store = room_store_open(test.folder, &(bool){false}, &error);
    put_row(store, 'a', true, 1);
    put_row(store, 'b', false, 3);
    put_row(store, 'c', false, 2);
    bool fits = false;
    ck_assert(room_store_make_space(store, 4, &fits, &error) && fits && has_row(store, "c"));
    ck_assert(room_store_make_space(store, 3, &fits, &error) && fits);
    ck_assert(has_row(store, "b") && !has_row(store, "c"));
    ck_assert(room_store_make_space(store, 1, &fits, &error) && !fits && has_row(store, "a"));
    room_store_close(store);
}

static void a_log_whose_file_has_gone_is_not_thrown_away(void) {
    close_storage();
    int folder = open(test.folder, O_DIRECTORY | O_CLOEXEC);
    ck_assert_int_eq(renameat(folder, SQLITE_ROOMS_FILE, folder, SQLITE_ROOMS_FILE "-wal"), 0);
    failure error;
    bool unreadable = false;
    tested = sqlite_storage_open((storage_options){0}, test.folder, &unreadable, &error);
    ck_assert(!tested && unreadable && strstr(error.message, "yet has a log"));
    ck_assert_int_eq(faccessat(folder, SQLITE_ROOMS_FILE "-wal", F_OK, 0), 0);
    close(folder);
}

// ---- Redis

static void a_room_moves_to_the_server_that_asks_unless_that_gives_up_or_drains(void) {
    storage *other = open_storage(&both_scenes);
    lease *held = open_room("r", "");
    opening opening;
    begin_opening(other, "r", &opening);
    while (!held->wanted)
        usleep(1000);
    other->cancel_open(other, "r");
    finish_opening(&opening, ERROR_UNAVAILABLE, "");
    test.draining = true;
    begin_opening(other, "r", &opening);
    finish_opening(&opening, ERROR_SHUTDOWN, "");
    test.draining = false;

    begin_opening(other, "r", &opening);
    save(held, "yard", "last");
    tested->close_room(tested, held);
    other->close_room(other, finish_opening(&opening, ERROR_NONE, "last"));
    ck_assert(other->close(other, &(failure){""}));
}

static void without_redis_reads_fail_and_the_loss_is_reported_at_the_end(void) {
    lease *lease = open_room("r", "");
    stop_redis();
    save(lease, "yard", "r");
    plain_fault fault;
    ck_assert(!tested->sync_room(tested, "r", &fault) && fault.code == ERROR_UNAVAILABLE);
    ck_assert(!tested->find_room(tested, "s", NULL, &(byte_buffer){0}, &(bool){false}, &fault));
    ck_assert_str_eq(fault.message, "Redis cannot be read; the server's log says why");
    ck_assert(!tested->is_reachable(tested, clock_now() + TIME_WITHOUT_REDIS));
    tested->close_room(tested, lease);
    failure error;
    ck_assert(!tested->close(tested, &error) && strstr(error.message, "changes to 1 room"));
    tested = NULL;
}

// ---- Which tests run on which storage

// clang-format off
#define COMMON_TESTS(X, kind) \
    X(kind, a_room_opens_with_its_last_save) \
    X(kind, a_room_that_was_never_saved_leaves_nothing) \
    X(kind, rooms_are_listed_by_name_in_pages) \
    X(kind, a_room_on_a_scene_that_is_not_served_waits_for_that_scene) \
    X(kind, a_room_that_changes_its_scene_is_found_on_the_last) \
    X(kind, a_deleted_room_is_gone_on_every_scene_and_its_log_and_lease_stay) \
    X(kind, events_are_filtered_and_paged) \
    X(kind, events_can_be_read_at_once_and_their_numbers_go_on) \
    X(kind, a_full_log_drops_floods_first_and_counts_them)
#define MEMORY_TESTS(X) \
    COMMON_TESTS(X, in_memory) \
    X(in_memory, a_new_room_pushes_out_an_untouched_one_or_else_the_longest_unused)
#define SQLITE_TESTS(X) \
    COMMON_TESTS(X, in_sqlite) \
    X(in_sqlite, a_save_with_no_change_is_not_written) \
    X(in_sqlite, a_damaged_room_is_refused_with_a_lease_that_deletes_it) \
    X(in_sqlite, changes_that_cannot_be_written_are_read_from_memory_and_reported_at_the_end) \
    X(in_sqlite, a_full_store_drops_only_rooms_in_which_nothing_was_moved) \
    X(in_sqlite, a_log_whose_file_has_gone_is_not_thrown_away)
#define REDIS_TESTS(X) \
    COMMON_TESTS(X, in_redis) \
    X(in_redis, a_room_moves_to_the_server_that_asks_unless_that_gives_up_or_drains) \
    X(in_redis, without_redis_reads_fail_and_the_loss_is_reported_at_the_end)

#define DEFINE(kind, name) START_TEST(name##_##kind) { set_up(kind); name(); tear_down(); } END_TEST
#define NAME(kind, name) name##_##kind,

MEMORY_TESTS(DEFINE)
SQLITE_TESTS(DEFINE)
REDIS_TESTS(DEFINE)

TEST_CASE(storage, MEMORY_TESTS(NAME) SQLITE_TESTS(NAME) REDIS_TESTS(NAME) NULL)
// clang-format on
