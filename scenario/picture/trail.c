/* Any path may turn out to be the critical one, so each names its last point, and each point the one before. */
#include "scenario/picture/picture.h"

/* Past the first points, a new one must be some time after the last, and that time doubles with each batch. */
enum { EXACT_POINTS = 1 << 22, BATCH = 1 << 20, FINEST_SHARE = 1 << 12, MOST_DRAWN = 20000 };

typedef struct point {
    rs_time time;
    int rank;
    uint32_t before;
} point;

/* Point 0 is none. */
GArray *rs_trail_new(void) {
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(point)), &(point){.rank = -1}, 1);
}

static rs_time least_step(const GArray *points) {
    if (points->len <= EXACT_POINTS) return 0;
    rs_time first = g_array_index(points, point, EXACT_POINTS).time / FINEST_SHARE + 1;
    return rs_time_scale(first, ldexp(1, (int)((points->len - EXACT_POINTS) / BATCH)));
}

void rs_trail_extend(GArray *points, rs_path *path, int rank, rs_time time) {
    const point *last = &g_array_index(points, point, path->trail);
    if ((last->rank == rank && last->time >= time) || time - last->time < least_step(points)) return;
    g_array_append_vals(points, &(point){time, rank, path->trail}, 1);
    path->trail = points->len - 1;
}

/* From the end backwards, as [time, rank]. Points between two others on the same rank add nothing. */
void rs_trail_append(const GArray *points, const rs_path *path, GString *json) {
    const point *all = (const point *)points->data;
    g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(point));
    g_array_append_vals(corners, &(point){path->end, MAX(path->last_op.rank, 0), 0}, 1);
    for (const point *at = all + path->trail; at > all; at = all + at->before)
        if (at->rank != g_array_index(corners, point, corners->len - 1).rank || at->rank != all[at->before].rank)
            g_array_append_vals(corners, at, 1);
    int stride = rs_divide_up(corners->len, MOST_DRAWN);
    g_string_append(json, "\"path\":[");
    for (guint i = 0; i < corners->len; i += (guint)stride) {
        rs_append_time(g_string_append_c(json, '['), g_array_index(corners, point, i).time);
        g_string_append_printf(json, "%d],", g_array_index(corners, point, i).rank);
    }
    g_string_append_printf(json, "[0,%d]],", g_array_index(corners, point, corners->len - 1).rank);
}
