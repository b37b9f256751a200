// A log as CSV (RFC 4180) that is safe to open in a spreadsheet.
//
// A text that a spreadsheet could take for a formula, a number or a date has an apostrophe put
// before it, and so has what could be a formula after a semicolon, a tab or a line break within it.
// An apostrophe in one of those places gets another, which lets a program undo it.
#pragma once

#include "base/buffer.h"
#include "server/storage/event_log.h"

// Each appends; check the buffer's `failed` afterwards.
void csv_write_heading(byte_buffer *out);
void csv_write_row(byte_buffer *out, const logged_event *entry);
