/* Rows of text, as aligned columns for a terminal or as CSV. */
#pragma once

#include <glib.h>

typedef struct rs_table {
    GPtrArray *rows; /* each a GPtrArray of its cells */
} rs_table;

rs_table rs_table_new(void);
void rs_table_clear(rs_table *table);

void rs_table_add_row(rs_table *table);
/** A row that begins with @p cells, which end with NULL. */
void rs_table_add_row_of(rs_table *table, const char *const *cells);
void rs_table_add_cell(rs_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Columns that have only figures below their first cell are aligned to the right. */
void rs_table_append(const rs_table *table, GString *text);

/** A cell that a spreadsheet would take for a formula gets an apostrophe before it. */
char *rs_table_csv(const rs_table *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_table, rs_table_clear)
