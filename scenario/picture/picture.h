/* What a page draws of a run, kept within a fixed size however long and wide the run is. Times are in microseconds. */
#pragma once

#include "models/machine.h"
#include "sim/profile.h"

typedef struct rs_picture rs_picture;

/** Watch the machine's next run, and listen to @p profile. */
rs_picture *rs_picture_new(rs_machine *machine, rs_profile *profile);

/** After the profile has been closed. */
char *rs_picture_json(const rs_picture *picture, const rs_path *path);
void rs_picture_free(rs_picture *picture);

/* The parts. Each appends members of a JSON object, with a comma after each. */

/* rows.c: what each rank was doing. */
typedef struct rs_rows rs_rows;
rs_rows *rs_rows_new(int ranks);
void rs_rows_add(void *rows, rs_stretch stretch);
void rs_rows_append(const rs_rows *rows, GString *json);
void rs_rows_free(rs_rows *rows);

/* trail.c: the ranks that the critical path went through, and when. Points are an array of their own. */
GArray *rs_trail_new(void);
void rs_trail_extend(GArray *points, rs_path *path, int rank, rs_time time);
void rs_trail_append(const GArray *points, const rs_path *path, GString *json);

/* hardware.c: the links, and how busy each was in a run that took @p time. */
void rs_hardware_append(const rs_machine *machine, rs_time time, GString *json);

static inline void rs_append_time(GString *json, rs_time time) {
    g_string_append_printf(json, "%.10g,", rs_time_us(time));
}

/** Replace any comma at the end. */
static inline void rs_close_list(GString *json, const char *ending) {
    if (json->str[json->len - 1] == ',') g_string_truncate(json, json->len - 1);
    g_string_append(json, ending);
}
