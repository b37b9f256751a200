#include "server/threads.h"

static bool start_warden(server *server, failure *error) {
    server->guard = redis_thread_start((redis_thread_setting){.redis = &server->options->redis,
                                                              .box = server->lodge,
                                                              .room_boxes = server->room_boxes,
                                                              .desk = server->desk,
                                                              .threads = server->options->threads,
                                                              .scenes = &server->scenes,
                                                              .counts = &server->counts,
                                                              .draining = &server->draining},
                                       error);
    return server->guard;
}

bool threads_start(threads *staff, server *server, store *saved, event_store *log, failure *error) {
    size_t threads = server->options->threads;
    server->io_boxes = staff->io_boxes;
    server->room_boxes = staff->room_boxes;
    for (size_t i = 0; i < threads; i++) {
        mailbox_init(&staff->io_boxes[i]);
        mailbox_init(&staff->room_boxes[i]);
    }
    server->desk = &staff->desk;
    mailbox_init(&staff->desk);
    server->lodge = &staff->lodge;
    mailbox_init(&staff->lodge);
    if (options_are_clustered(server->options) && !start_warden(server, error))
        return false;
    if (saved) {
        server->keeper = sqlite_store_start(saved, &server->scenes, &server->counts,
                                            staff->room_boxes, threads, error);
        if (!server->keeper)
            return false;
    }
    staff->scribe =
        api_worker_start((api_worker_setting){server->desk, server->io_boxes, server->room_boxes,
                                              threads, server->keeper, log, &server->options->redis,
                                              &server->scenes, &server->counts},
                         error);
    if (!staff->scribe)
        return false;
    server->recordings = recording_threads_start(server->options, &server->scenes, &server->counts,
                                                 server->io_boxes, error);
    if (!server->recordings)
        return false;
    for (; staff->io_count < threads; staff->io_count++) {
        staff->io[staff->io_count] = io_thread_prepare(server, staff->io_count, error);
        if (!staff->io[staff->io_count])
            return false;
    }
    for (; staff->room_count < threads; staff->room_count++) {
        staff->rooms[staff->room_count] = room_thread_start(server, staff->room_count, error);
        if (!staff->rooms[staff->room_count])
            return false;
    }
    for (size_t i = 0; i < threads; i++)
        if (!io_thread_start(staff->io[i], error))
            return false;
    return true;
}

static void mail_stop(mailbox *boxes, size_t count) {
    for (size_t i = 0; i < count; i++)
        mailbox_post(&boxes[i], MAIL_STOP, NULL, NULL, 0);
}

bool threads_stop(threads *staff, server *server, failure *error) {
    mail_stop(staff->io_boxes, staff->io_count);
    for (size_t i = 0; i < staff->io_count; i++)
        io_thread_join(staff->io[i]);
    mail_stop(staff->room_boxes, staff->room_count);
    for (size_t i = 0; i < staff->room_count; i++)
        room_thread_join(staff->rooms[i]);
    recording_threads_stop(server->recordings);
    server->recordings = NULL;
    mail_stop(&staff->desk, staff->scribe != NULL);
    bool logged = !staff->scribe || api_worker_join(staff->scribe, error);
    bool saved = !server->keeper || sqlite_store_stop(server->keeper, error);
    mail_stop(&staff->lodge, server->guard != NULL);
    bool released = !server->guard || redis_thread_join(server->guard, error);
    mailbox_destroy(&staff->lodge);
    mailbox_destroy(&staff->desk);
    for (size_t i = 0; i < server->options->threads; i++) {
        mailbox_destroy(&staff->io_boxes[i]);
        mailbox_destroy(&staff->room_boxes[i]);
    }
    server->io_boxes = server->room_boxes = server->desk = server->lodge = NULL;
    server->guard = NULL;
    server->keeper = NULL;
    return saved && logged && released;
}
