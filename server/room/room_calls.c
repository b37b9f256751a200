#include "server/room/room_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/commands.h"
#include "server/room/restoring.h"
#include "server/room/room_manager.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

#define LEAST_CHARGE 0.001 // Seconds.

static bool call_thread(mailbox *mailbox, room_call call) {
    completion_init(&call.done);
    mailbox_post(mailbox, MAIL_CALL, NULL, &(room_call *){&call}, sizeof(room_call *));
    completion_wait(&call.done);
    return !call.fault->code;
}

static bool call_room(const room_threads *threads, room_call call) {
    return call_thread(&threads->mailboxes[mail_room_thread(call.room, threads->count)], call);
}

void rooms_charge(const room_threads *threads, const char *name, double since) {
    charge_mail charge = {.seconds = clock_read(CLOCK_THREAD_CPUTIME_ID) - since};
    if (charge.seconds < LEAST_CHARGE)
        return;
    snprintf(charge.room, sizeof charge.room, "%s", name);
    mailbox_post(&threads->mailboxes[mail_room_thread(name, threads->count)], MAIL_CHARGE, NULL,
                 &charge, sizeof charge);
}

static bool refuse_unknown(const char *name, plain_fault *fault) {
    return fault_set(fault, ERROR_UNKNOWN_ROOM, "there is no room named %s", name);
}

static command_source source_of(const char *subject) {
    command_source source = {0};
    snprintf(source.subject, sizeof source.subject, "%s", subject);
    return source;
}

// ---- The list

static void add_listed(list *rooms, const char *name, listed_room room) {
    room.order = rooms->count;
    snprintf(room.name, sizeof room.name, "%s", name);
    *(listed_room *)memory_add(rooms) = room;
}

static void list_awake(room_table *table, room_entry *unused, room_call *call, double now) {
    (void)unused, (void)now;
    const room_query *query = call->argument;
    for (size_t i = 0; i < table->awake; i++) {
        const room *room = table->rooms[i].room;
        if (room_query_matches(query, room->name))
            add_listed(query->context, room->name,
                       (listed_room){.scene = room_scene(room),
                                     .users = room->contents.users.count,
                                     .awake = true,
                                     .recording = room->contents.recording});
    }
}

static void list_stored(const stored_room *room, void *rooms) {
    add_listed(rooms, room->name,
               (listed_room){.scene = room->scene,
                             .users = room->users,
                             .awake = room->awake,
                             .recording = saved_room_recording(&room->saved)});
}

static int compare_listed(const void *a, const void *b) {
    const listed_room *first = a, *second = b;
    int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : (first->order > second->order) - (first->order < second->order);
}

// Of two with one name, the one that was found first counts.
static void sort_listed(list *list) {
    listed_room *rooms = list->items;
    size_t count = list->count, kept = 0;
    if (count)
        qsort(rooms, count, sizeof *rooms, compare_listed);
    for (size_t i = 0; i < count; i++)
        if (!kept || strcmp(rooms[i].name, rooms[kept - 1].name) != 0)
            rooms[kept++] = rooms[i];
    list->count = kept;
}

// The storage is asked last, so that a room which falls asleep meanwhile is not missed.
bool rooms_list(const room_threads *threads, const char *after, const char *only, size_t limit,
                list *rooms, plain_fault *fault) {
    room_query query = {only, after, limit, list_stored, rooms};
    for (size_t i = 0; i < threads->count; i++)
        call_thread(&threads->mailboxes[i],
                    (room_call){"", .run = list_awake, .argument = &query, .fault = fault});

    bool listed = threads->storage->list_rooms(threads->storage, &query, fault);
    sort_listed(rooms);
    return listed;
}

// ---- Reading one room

typedef struct {
    report *report; // NULL to flush the events instead.
    bool awake;
} read_call;

static void read_awake(room_table *table, room_entry *entry, room_call *call, double now) {
    read_call *read = call->argument;
    read->awake = entry && room_table_wake(table, entry, "", now, call->fault);
    if (read->awake && read->report)
        *read->report = report_room(&entry->room->contents);
    else if (read->awake && table->context.storage->shared)
        room_table_save(table, entry, now);
}

// A room that is asleep is restored on the caller's thread, which costs its own thread nothing.
bool rooms_read(const room_threads *threads, const char *name, report *report, plain_fault *fault) {
    read_call read = {report, false};
    if (!call_room(threads,
                   (room_call){name, .run = read_awake, .argument = &read, .fault = fault}))
        return false;
    if (read.awake)
        return true;
    byte_buffer saved = {0};
    bool awake = false;
    failure error;
    double since = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (threads->storage->find_room(threads->storage, name, NULL, &saved, &awake, fault) &&
        !saved.size) {
        refuse_unknown(name, fault);
    } else if (!fault->code && report &&
               !report_saved(&saved, threads->scenes, awake, report, &error)) {
        LOG(LOG_ERROR, "room_unreadable", log_text("room", name),
            log_text("message", error.message));
        fault_set(fault, ERROR_STORAGE,
                  "what is stored of the room cannot be read; the server's log says why");
    }
    rooms_charge(threads, name, since);
    buffer_free(&saved);
    return !fault->code;
}

static void save_awake(room_table *table, room_entry *entry, room_call *call, double now) {
    (void)table;
    if (entry)
        room_save(entry->room, true, now, call->argument);
}

bool rooms_find_orphans(const room_threads *threads, const char *name, const served_scene *served,
                        list *orphans, plain_fault *fault) {
    byte_buffer saved = {0};
    bool awake = false;
    if (call_room(threads,
                  (room_call){name, .run = save_awake, .argument = &saved, .fault = fault}) &&
        !saved.size)
        threads->storage->find_room(threads->storage, name, NULL, &saved, &awake, fault);
    room_contents contents = {.served = served_scene_retain(served)};
    failure error;
    if (!fault->code &&
        !saved_room_read(&saved, NULL, (save_time){.date_offset = clock_date()}, &contents, &error))
        fault_set(fault, ERROR_STORAGE, "what is stored of the room cannot be read");
    *orphans = contents.orphans.kept;
    contents.orphans.kept = (list){0};
    room_contents_free(&contents);
    buffer_free(&saved);
    return !fault->code;
}

// ---- Changing one

typedef struct {
    const char *scene;
    bool created;
    report *report;
} create_call;

static bool may_create(const room_context *context, plain_fault *fault) {
    if (context->draining)
        return fault_set(fault, ERROR_SHUTDOWN, "the server is about to stop");
    return (!context->shed && admission_judge(context->admission) != ADMISSION_FULL) ||
           fault_set(fault, ERROR_OVERLOADED, "the server has no processor time for another room");
}

static void create_room(room_table *table, room_entry *entry, room_call *call, double now) {
    create_call *create = call->argument;
    create->created = !entry->opened.refusal && !room_entry_exists(entry);
    if (create->created && !may_create(&table->context, call->fault))
        return;
    room *room = room_table_wake(table, entry, create->scene, now, call->fault);
    if (!room)
        return;
    room->kept = true;
    if (*create->scene && strcmp(create->scene, room_scene(room)) != 0)
        fault_set(call->fault, ERROR_OTHER_SCENE, "the room is already there, on the scene %s",
                  room_scene(room));
    else
        *create->report = report_room(&room->contents);
}

bool rooms_create(const room_threads *threads, const char *name, const char *scene, bool *created,
                  report *report, plain_fault *fault) {
    create_call create = {scene, false, report};
    bool done = call_room(threads, (room_call){name, true, create_room, &create, .fault = fault});
    *created = create.created;
    return done;
}

// A server with no space to open a room can still tell that there is none.
static bool call_existing(const room_threads *threads, room_call call) {
    if (call_room(threads, call) || call.fault->code != ERROR_TOO_MANY_ROOMS)
        return !call.fault->code;
    plain_fault why = {ERROR_NONE, ""};
    if (!rooms_read(threads, call.room, NULL, &why) && why.code == ERROR_UNKNOWN_ROOM)
        *call.fault = why;
    return false;
}

static room *wake_existing(room_table *table, room_entry *entry, const room_call *call,
                           double now) {
    if (entry->opened.refusal || room_entry_exists(entry))
        return room_table_wake(table, entry, "", now, call->fault);
    refuse_unknown(call->room, call->fault);
    return NULL;
}

// A room that is asleep is not read, so this works whatever has become of its bytes.
static void delete_room(room_table *table, room_entry *entry, room_call *call, double now) {
    bool asleep = !entry->room && room_entry_exists(entry);
    if (!asleep && !wake_existing(table, entry, call, now))
        return;
    if (!asleep)
        commands_clear_room(entry->room, call->argument);
    room_table_delete(table, entry, now);
}

bool rooms_delete(const room_threads *threads, const char *name, const char *subject,
                  plain_fault *fault) {
    command_source source = source_of(subject);
    return call_existing(threads, (room_call){name, true, delete_room, &source, .fault = fault}) &&
           threads->storage->sync_room(threads->storage, name, fault);
}

typedef struct {
    const char *scene;
    command_source source;
    report *report;
    byte_buffer kept; // The room's save on that scene.
    bool begun;
} scene_call;

// Returns false at a fault.
static bool begin_change(room_table *table, room_entry *entry, room_call *call, double now) {
    scene_call *change = call->argument;
    const served_scene *served = catalog_acquire(table->scenes, change->scene);
    if (!served)
        return fault_set(call->fault, ERROR_UNKNOWN_SCENE, "`scene` is none of this server's: %s",
                         change->scene);
    entry->not_restored = false;
    change->begun = true;
    if (served == entry->room->contents.served) {
        served_scene_release(served);
        return true;
    }
    if (strcmp(change->scene, room_scene(entry->room)) != 0)
        saved_room_depart(&entry->room->contents, &change->kept);
    entry->not_restored = !restoring_change_scene(table, entry, served, &change->source, now);
    return true;
}

static void change_scene(room_table *table, room_entry *entry, room_call *call, double now) {
    const scene_call *change = call->argument;
    if (!wake_existing(table, entry, call, now))
        return;
    entry = room_table_find(table, call->room);
    call->again = !change->begun && restoring_is_busy(table, entry);
    if (call->again || (!change->begun && !begin_change(table, entry, call, now)))
        return;
    call->again = entry->opening;
    if (entry->not_restored) {
        fault_set(call->fault, ERROR_NO_MEMORY, "the server has no memory for the change");
    } else if (!call->again) {
        room_table_save(table, entry, now);
        *change->report = report_room(&entry->room->contents);
    }
}

bool rooms_change_scene(const room_threads *threads, const char *name, const char *subject,
                        const char *scene, report *report, plain_fault *fault) {
    scene_call change = {scene, source_of(subject), report, {0}, false};
    storage *storage = threads->storage;
    bool done =
        storage->find_room(storage, name, scene, &change.kept, &(bool){false}, fault) &&
        call_existing(threads, (room_call){name, true, change_scene, &change, .fault = fault});
    buffer_free(&change.kept);
    return done;
}

typedef struct {
    const proto_command *commands;
    size_t count;
    command_source source;
    command_report *report;
} command_call;

static report report_command(const room_contents *contents, const proto_command *command,
                             const command_outcome *outcome) {
    switch (command->action) {
    case ACTION_RESET:
    case ACTION_LAYER:
        return report_room(contents);
    case ACTION_MOVE_USER:
        return report_user(contents, command->user);
    case ACTION_SPAWN:
        return report_object(contents, outcome->spawned);
    case ACTION_MOVE:
    case ACTION_LOCK:
        return report_object(contents, command->object);
    default:
        return (report){0};
    }
}

static void run_commands(room_table *table, room_entry *entry, room_call *call, double now) {
    const command_call *given = call->argument;
    room *room = wake_existing(table, entry, call, now);
    if (!room)
        return;
    given->report->recording_before = room->contents.recording;
    command_outcome outcome = {0};
    for (size_t i = 0; i < given->count && !outcome.fault.code; i++) {
        commands_add(room, &given->commands[i], &given->source, &outcome);
        commands_run(room);
    }
    *call->fault = outcome.fault;
    given->report->recording_after = room->contents.recording;
    if (outcome.fault.code)
        return;
    report *about = &given->report->about;
    *about = report_command(&room->contents, given->commands, &outcome);
    if (outcome.has_target && about->objects) { // Even for a powered joint that is there already.
        about->objects->now.has_target = true;
        about->objects->now.target = outcome.target;
    }
}

bool rooms_command(const room_threads *threads, const char *name, const char *subject,
                   const proto_command *commands, size_t count, command_report *report,
                   plain_fault *fault) {
    command_call given = {commands, count, source_of(subject), report};
    *report = (command_report){0};
    return call_existing(threads, (room_call){name, true, run_commands, &given, .fault = fault});
}
