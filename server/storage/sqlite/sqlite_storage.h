// The thread that does all of the store's reading and writing, so that no tick waits for a disk.
//
// Only a room's newest record waits to be written. While writes fail, the records stay in memory,
// are read from there, and are tried again each second.
#pragma once

#include "server/http/api/api_request.h"
#include "server/runtime/metrics.h"
#include "server/storage/sqlite/room_store.h"

typedef struct sqlite_store sqlite_store;

// The answers to sqlite_store_load go to the `room_boxes`. All of these must outlive it. Returns
// NULL and fills `error` when it cannot.
sqlite_store *sqlite_store_start(store *rooms, const catalog *scenes, metrics *metrics,
                                 mailbox *room_boxes, size_t threads, failure *error);

// Writes what is left and frees the SQLite store. Returns false if that was lost.
bool sqlite_store_stop(sqlite_store *store, failure *error);

// Copies the row's record. Its scene's name must outlive the SQLite store.
void sqlite_store_save(sqlite_store *store, const store_row *row);

// Has MAIL_LOADED sent to a room thread, with the record that was last saved.
void sqlite_store_load(sqlite_store *store, const char *room, size_t room_thread);

// Looks for the API request's room, or adds to its page of rooms, and then mails it to `next`.
void sqlite_store_consult(sqlite_store *store, api_request *request, mailbox *next);
