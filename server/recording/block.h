// The blocks that a recording's file is made of. docs/recording.md specifies them.
//
// Reading accepts any bytes at all.
#pragma once

#include "base/buffer.h"
#include "proto/messages.h"

// Kinds of block, and keys of their maps, may be added within a version.
enum { BLOCK_VERSION = 1, BLOCK_FIRST_OFFSET = 12 };

typedef enum { BLOCK_NONE, BLOCK_HEADER, BLOCK_OPENING, BLOCK_SEQUEL, BLOCK_END } block_kind;
typedef enum { BLOCK_NOTES, BLOCK_BODY, BLOCK_PARTS } block_part;

// As it is before it is stored. Zero is an empty one.
typedef struct {
    block_kind kind;
    uint32_t start, end; // Milliseconds since the recording began.
    byte_buffer parts[BLOCK_PARTS];
    uint32_t times[BLOCK_PARTS]; // Of the last message in each part that has any.
} block_content;

void block_free(block_content *content);

static inline size_t block_size(const block_content *content) {
    return content->parts[BLOCK_NOTES].size + content->parts[BLOCK_BODY].size;
}

// `time` is not before that of any message so far.
void block_add(block_content *content, block_part part, uint32_t time, const byte_buffer *message);

block_content block_ending(uint32_t time, const char *reason);

// Appends the block as it is stored; for a header, after the bytes that start a file.
void block_encode(const block_content *content, byte_buffer *out);

// ---- Reading

typedef struct {
    int descriptor;
    uint64_t size;
} block_file;

// The file's version, or 0 if it is not a recording. One that is cut before that is of this one.
uint32_t block_file_version(block_file file);

typedef struct {
    uint32_t kind, start, end;
    uint32_t sizes[BLOCK_PARTS];
    uint64_t offset, next;
} block_head;

// Each returns whether a whole block starts at `offset`, or ends the file.
bool block_find(block_file file, uint64_t offset, block_head *head);
bool block_find_last(block_file file, block_head *head);

// Replaces the contents of `out`. Returns false if the part is damaged.
bool block_read(block_file file, const block_head *head, block_part part, byte_buffer *out);

// Steps through the messages of a part that has been read. Start with its block's `start` as the
// time, and zero for the rest.
typedef struct {
    uint32_t time;
    proto_value message;
    size_t next;
} block_cursor;

// Returns false after the last, and leaves the message empty.
bool block_next_message(const byte_buffer *part, block_cursor *cursor);
