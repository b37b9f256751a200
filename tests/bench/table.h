// A table of figures, printed as Markdown and kept as JSON.
#pragma once

#include <jansson.h>

typedef struct {
    const char *const *columns; // The first names the rows. Ends with NULL.
    json_t *rows;
} table;

// Adds a table to the object `tables`, as a list of rows that have the columns for keys.
table table_begin(json_t *tables, const char *title, const char *const *columns);

// A figure for each column but the first; NaN for one that was not measured.
void table_row(const table *table, const char *name, const double *figures);

// A row of the geometric means of those so far.
void table_mean(const table *table);
