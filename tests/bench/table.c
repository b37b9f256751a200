#include "tests/bench/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 26, MOST_COLUMNS = 16 };

table table_begin(json_t *tables, const char *title, const char *const *columns) {
    table table = {columns, json_array()};
    json_object_set_new(tables, title, table.rows);
    printf("\n%s\n\n| %-*s |", title, NAME_WIDTH, columns[0]);
    for (size_t i = 1; columns[i]; i++)
        printf(" %s |", columns[i]);
    printf("\n|---|");
    for (size_t i = 1; columns[i]; i++)
        printf("--:|");
    putchar('\n');
    return table;
}

static int decimals_of(double figure) {
    return figure == floor(figure) || figure >= 100 ? 0 : figure >= 10 ? 1 : 2;
}

void table_row(const table *table, const char *name, const double *figures) {
    json_t *row = json_pack("{ss}", table->columns[0], name);
    printf("| %-*s |", NAME_WIDTH, name);
    for (const char *const *column = table->columns + 1; *column; column++, figures++) {
        int width = (int)strlen(*column);
        if (isfinite(*figures)) {
            printf(" %*.*f |", width, decimals_of(*figures), *figures);
            json_object_set_new(row, *column, json_real(*figures));
        } else {
            printf(" %*s |", width, "");
        }
    }
    putchar('\n');
    fflush(stdout);
    json_array_append_new(table->rows, row);
}

void table_mean(const table *table) {
    double means[MOST_COLUMNS] = {0};
    size_t count = json_array_size(table->rows);
    for (size_t i = 0; table->columns[i + 1]; i++) {
        for (size_t row = 0; row < count; row++) {
            json_t *cell = json_object_get(json_array_get(table->rows, row), table->columns[i + 1]);
            means[i] += cell ? log(json_real_value(cell)) : NAN;
        }
        means[i] = exp(means[i] / (double)count);
    }
    table_row(table, "Geometric mean", means);
}
