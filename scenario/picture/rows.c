/* A row for each rank, of spans that follow each other without gaps. When a row is full, its short spans are joined,
 * and then say what share of them went to each activity. */
#include "scenario/picture/picture.h"

enum { MOST_ROWS = 2048, MOST_SPANS = 200000, MOST_LABELS = 2000, LONGEST_LABEL = 80 };

typedef struct span {
    rs_time spent[RS_ACTIVITIES];
    const char *label; /* NULL if they differ */
} span;

typedef struct row {
    GArray *spans;
    rs_time grain; /* spans are joined while they stay within this */
} row;

struct rs_rows {
    int stride, count; /* only every so many ranks have a row */
    row rows[];
};

static rs_time length_of(const span *self) {
    return self->spent[RS_COMPUTING] + self->spent[RS_TRANSFERRING] + self->spent[RS_WAITING];
}

static bool are_alike(const span *a, const span *b) {
    bool alike = false;
    for (rs_activity each = 0; each < RS_ACTIVITIES; each++)
        alike |= a->spent[each] == length_of(a) && b->spent[each] == length_of(b);
    return alike && g_strcmp0(a->label, b->label) == 0;
}

static bool join(span *into, const span *next, rs_time grain) {
    if (length_of(into) + length_of(next) > grain && !are_alike(into, next)) return false;
    for (rs_activity each = 0; each < RS_ACTIVITIES; each++) into->spent[each] += next->spent[each];
    if (g_strcmp0(into->label, next->label) != 0) into->label = NULL;
    return true;
}

static void coarsen(row *self, rs_time so_far) {
    span *spans = (span *)self->spans->data;
    guint last = 0;
    self->grain = rs_time_max(self->grain + self->grain / 4, so_far / self->spans->len / 8 + 4);
    for (guint i = 1; i < self->spans->len; i++)
        if (!join(&spans[last], &spans[i], self->grain)) spans[++last] = spans[i];
    g_array_set_size(self->spans, last + 1);
}

void rs_rows_add(void *rows, rs_stretch stretch) {
    rs_rows *self = rows;
    if (stretch.rank % self->stride != 0) return;
    row *own = &self->rows[stretch.rank / self->stride];
    GArray *spans = own->spans;
    span added = {.label = stretch.label};
    added.spent[stretch.activity] = stretch.until - stretch.from;
    if (spans->len == 0 || !join(&g_array_index(spans, span, spans->len - 1), &added, own->grain))
        g_array_append_val(spans, added);
    while (spans->len > (guint)(MOST_SPANS / self->count)) coarsen(own, stretch.until);
}

rs_rows *rs_rows_new(int ranks) {
    int stride = rs_divide_up(ranks, MOST_ROWS), count = rs_divide_up(ranks, stride);
    rs_rows *self = g_malloc0(sizeof *self + (size_t)count * sizeof(row));
    self->stride = stride;
    self->count = count;
    for (int i = 0; i < count; i++) self->rows[i].spans = g_array_new(FALSE, FALSE, sizeof(span));
    return self;
}

/* Number 0 is none. */
static guint label_number(GHashTable *numbers, cJSON *labels, const char *label) {
    guint number = label ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, label)) : 0;
    if (!label || number > 0 || g_hash_table_size(numbers) == MOST_LABELS) return number;
    g_autofree char *valid = g_utf8_make_valid(label, (gssize)strnlen(label, LONGEST_LABEL));
    cJSON_AddItemToArray(labels, cJSON_CreateString(valid));
    g_hash_table_insert(numbers, (char *)label, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return g_hash_table_size(numbers);
}

/* A span is four numbers: its end, the percentages of compute and transfer, and its label. */
void rs_rows_append(const rs_rows *rows, GString *json) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(cJSON) labels = cJSON_CreateStringArray((const char *[]){""}, 1);
    g_string_append_printf(json, "\"stride\":%d,\"rows\":[", rows->stride);
    for (const row *own = rows->rows; own < rows->rows + rows->count; own++) {
        rs_time end = 0;
        g_string_append_c(json, '[');
        for (guint i = 0; i < own->spans->len; i++) {
            const span *each = &g_array_index(own->spans, span, i);
            double percent = 100 / (double)length_of(each);
            rs_append_time(json, end += length_of(each));
            g_string_append_printf(json, "%.0f,%.0f,%u,", percent * (double)each->spent[RS_COMPUTING],
                                   percent * (double)each->spent[RS_TRANSFERRING],
                                   label_number(numbers, labels, each->label));
        }
        rs_close_list(json, "],");
    }
    g_autofree char *printed = rs_json_print_line(labels);
    rs_close_list(json, "],");
    g_string_append_printf(json, "\"labels\":%s,", printed);
}

void rs_rows_free(rs_rows *rows) {
    for (int i = 0; i < rows->count; i++) g_array_unref(rows->rows[i].spans);
    g_free(rows);
}
