#include "server/storage/sqlite/wal.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "server/runtime/file_path.h"
#include "server/runtime/memory.h"

enum { MAGIC = 0x377f0682, LARGEST_PAGE = 65536 };

// The numbers in these two are big-endian.
typedef struct {
    uint32_t magic, version, page_size, checkpoints, salt[2], checksum[2];
} log_header;

typedef struct {
    uint32_t page, pages_after_commit, salt[2], checksum[2];
} frame_header;

// The start of the -shm file. It outlasts a crash of the process, and so says what the log had.
typedef struct {
    struct {
        uint32_t version, unused, changes, flags, frames, pages, last[2], salt[2], checksum[2];
    } copies[2];
    uint32_t frames_in_database;
} index_header;

typedef struct {
    bool has_header, bad_header;
    uint32_t salt[2];
    uint32_t frames;   // That SQLite will take.
    bool commits_left; // There are whole ones beyond those.
} log_survey;

// The magic number's last bit says in which order the bytes are summed.
static void add_words(const log_header *header, const void *bytes, size_t size, uint32_t sums[2]) {
    bool big = be32toh(header->magic) & 1;
    const uint32_t *words = bytes;
    for (size_t i = 0; i < size / sizeof *words; i++)
        sums[i % 2] += (big ? be32toh(words[i]) : le32toh(words[i])) + sums[1 - i % 2];
}

// Each checksum goes on from the one that is stored before it, so frames can be judged one by one.
static bool take_checksum(const uint32_t stored[2], uint32_t sums[2]) {
    bool same = sums[0] == be32toh(stored[0]) && sums[1] == be32toh(stored[1]);
    sums[0] = be32toh(stored[0]);
    sums[1] = be32toh(stored[1]);
    return same;
}

static log_survey survey_log(FILE *file) {
    log_header header;
    if (!file || fread(&header, sizeof header, 1, file) != 1)
        return (log_survey){0};
    uint32_t sums[2] = {0};
    add_words(&header, &header, offsetof(log_header, checksum), sums);
    size_t page_size = be32toh(header.page_size);
    if ((be32toh(header.magic) & ~1U) != MAGIC || !take_checksum(header.checksum, sums) ||
        page_size > LARGEST_PAGE)
        return (log_survey){.bad_header = true};

    log_survey found = {.has_header = true, .salt = {header.salt[0], header.salt[1]}};
    void *page = memory_zeroed(1, LARGEST_PAGE);
    frame_header frame;
    bool unbroken = true;
    for (uint32_t number = 1;
         fread(&frame, sizeof frame, 1, file) == 1 && fread(page, page_size, 1, file) == 1;
         number++) {
        add_words(&header, &frame, offsetof(frame_header, salt), sums);
        add_words(&header, page, page_size, sums);
        bool whole = take_checksum(frame.checksum, sums) &&
                     memcmp(frame.salt, header.salt, sizeof frame.salt) == 0;
        unbroken &= whole;
        if (unbroken && frame.pages_after_commit)
            found.frames = number;
        found.commits_left |= !unbroken && whole && frame.pages_after_commit;
    }
    free(page);
    return found;
}

// Raises `changed` to when the file last was.
static FILE *open_beside(const char *database_path, const char *suffix, time_t *changed) {
    FILE *file = fopen(file_path_format("%s%s", database_path, suffix).text, "rbe");
    struct stat status;
    if (file && fstat(fileno(file), &status) == 0 && status.st_mtime > *changed)
        *changed = status.st_mtime;
    return file;
}

static bool lacks_commits(const log_survey *log, FILE *index_file) {
    index_header index;
    bool indexed =
        index_file && fread(&index, sizeof index, 1, index_file) == 1 && index.copies->version &&
        memcmp(index.copies, index.copies + 1, sizeof *index.copies) == 0 &&
        (!log->has_header || memcmp(log->salt, index.copies->salt, sizeof log->salt) == 0);
    if (!indexed)
        return log->commits_left || log->bad_header;
    uint32_t written = index.copies->frames;
    return log->commits_left || (written > log->frames && written > index.frames_in_database);
}

wal_verdict wal_check(const char *database_path) {
    time_t changed = 0;
    FILE *log_file = open_beside(database_path, "-wal", &changed);
    FILE *index_file = open_beside(database_path, "-shm", &changed);
    log_survey log = survey_log(log_file);
    bool lacks = lacks_commits(&log, index_file);
    if (log_file)
        fclose(log_file);
    if (index_file)
        fclose(index_file);
    struct sysinfo machine = {0};
    sysinfo(&machine);
    return !lacks                                      ? WAL_SOUND
           : changed < time(NULL) - machine.uptime - 1 ? WAL_UNFINISHED
                                                       : WAL_DAMAGED;
}
