// The statements of an OBJ or MTL file: a keyword and its words, one to a line.
//
// Lines may end in LF, CRLF or CR, and go on after a final backslash. Blank lines and comment lines
// are skipped.
#pragma once

#include "base/byte_span.h"

// Start with `text` set and the rest zeroed.
typedef struct {
    byte_span text; // From text_decode, borrowed.
    size_t offset, lines_read;

    size_t line;       // Where the current statement starts, from 1.
    char *rest;        // What has not been taken of it.
    const char *cause; // Why reading stopped early; NULL at the end of the text.

    char *buffer;
    size_t capacity;
} statements;

// Moves to the next statement and returns its keyword; NULL when there is none.
const char *statements_next(statements *statements);

// Takes the next word; NULL at the end of the statement or at a comment.
const char *statements_word(statements *statements);

// Takes all that is left, as a file name that may hold spaces and # and may be in quotes.
char *statements_name(statements *statements);

void statements_free(statements *statements);
