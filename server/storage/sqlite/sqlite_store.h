// The thread that does all of the store's reading and writing, so that no tick waits for a disk.
//
// Only a room's newest record waits to be written. While writes fail, the records stay in memory,
// are read from there, and are tried again each second.
#pragma once

#include "server/http/api/api_request.h"
#include "server/runtime/metrics.h"
#include "server/storage/sqlite/room_store.h"

typedef struct archive archive;

// The answers to archive_load go to the `room_boxes`. All of these must outlive it. Returns NULL
// and fills `error` when it cannot.
archive *archive_start(store *rooms, const catalog *scenes, metrics *counts, mailbox *room_boxes,
                       size_t threads, failure *error);

// Writes what is left and frees the archive. Returns false if that was lost.
bool archive_stop(archive *keeper, failure *error);

// Copies the row's record. Its scene's name must outlive the archive.
void archive_save(archive *keeper, const store_row *row);

// Has MAIL_LOADED sent to a room thread, with the record that was last saved.
void archive_load(archive *keeper, const char *room, size_t room_thread);

// Looks for the errand's room, or adds to its page of rooms, and then mails it to `next`.
void archive_consult(archive *keeper, errand *job, mailbox *next);
