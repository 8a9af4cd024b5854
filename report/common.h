/* The parts that several reports share. */
#pragma once

#include "report/report.h"
#include "text/caveat.h"

/* How lines of a summary begin: with a heading in a column, perhaps below a table that has the critical path, or with
 * the program's name, to stand out from the output of ranks. */
typedef enum rs_style { RS_IN_COLUMNS, RS_BELOW_TABLE, RS_SIGNED } rs_style;

/** End the line before, and begin one. @return @p text. */
GString *rs_begin_line(GString *text, rs_style style, const char *heading);

/** A name from a trace or a program, without anything that a terminal would obey. */
void rs_append_plainly(GString *text, const char *name);

/** Also of a raw value, as a size may be so as to keep all its digits. */
double rs_number_of(const cJSON *value);

/* diagnosis.c */
void rs_append_diagnosis(GString *text, rs_style style, const rs_diagnosis *diagnosis, const rs_conditions *conditions,
                         const GArray *caveats);
void rs_add_diagnosis(cJSON *object, const rs_diagnosis *diagnosis, const GArray *caveats);

/* charts.c: a list of "id", "title" and "svg", for the JSON of a prediction or a sweep. */
cJSON *rs_charts_json(const cJSON *results);
bool rs_axis_varies(const cJSON *rows, const char *key);
/** As "1 MiB", "4 nodes" or "ring". */
char *rs_axis_label(const cJSON *row, const char *key);

/* caveats.c. A set of kinds has a bit for each. */

/** A line for each caveat that is neither urgent nor of a kind that is @p left_out. */
void rs_append_caveats(GString *text, rs_style style, const GArray *caveats, unsigned left_out);
/** As "compute left out, timing only", for those of the @p kinds that there are. */
char *rs_caveat_labels(const GArray *caveats, unsigned kinds);
/** What follows a verdict, as " (compute left out)"; or "". */
char *rs_verdict_limits(const GArray *caveats);
/** The labels for the foot of a figure that is drawn from the JSON @p results; or "". */
char *rs_figure_footnote(const cJSON *results);
void rs_add_known_error(cJSON *object, const rs_known_error *known);
/** As "12%" or "0.4%". */
rs_label rs_error_label(double error);

/** The causes worth naming, largest first, as in "nic 81%, latency 19%"; at most @p most of them. */
void rs_append_causes(GString *text, const rs_path *path, const rs_conditions *conditions, int most);

/** As in "ring" or "tree/LL128". */
rs_label rs_choice_label(const rs_choice *choice);

/** The object that every result starts from. */
cJSON *rs_conditions_json(const rs_conditions *conditions);
void rs_add_choice(cJSON *object, const rs_choice *choice);
void rs_add_path(cJSON *object, const rs_path *path, const rs_conditions *conditions);

/** As "MPICH, CUDA and NCCL". */
char *rs_list_libraries(const rs_run_result *result);

/** How the run's collectives were done, after @p heading; nothing if it had none. */
void rs_append_choices(GString *text, const rs_run_result *result, const char *heading);

/** Its diagnosis, its known error and caveats, its collectives, and the messages that nobody received. */
void rs_add_outcome(cJSON *json, const rs_run_result *result);
