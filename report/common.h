/* The parts that several reports share. */
#pragma once

#include "report/report.h"

/** The cause with the largest share of @p path. */
int rs_main_cause(const rs_path *path);

/** The causes worth naming, largest first, as in "nic 81%, latency 19%"; at most @p most of them. */
void rs_append_causes(GString *text, const rs_path *path, const rs_conditions *conditions, int most);

/** As in "ring" or "tree/LL128". */
rs_label rs_choice_label(const rs_choice *choice);

/** The object that every result starts from. */
cJSON *rs_conditions_json(const rs_conditions *conditions);
void rs_add_choice(cJSON *object, const rs_choice *choice);
void rs_add_path(cJSON *object, const rs_path *path, const rs_conditions *conditions);

/** Text that may not be valid UTF-8, such as a file's name. */
void rs_add_user_text(cJSON *object, const char *key, const char *text);

/** As "MPICH, CUDA and NCCL". */
char *rs_list_libraries(const rs_run_result *result);

/** How the run's collectives were done, after @p heading; nothing if it had none. */
void rs_append_choices(GString *text, const rs_run_result *result, const char *heading);

/** Its collectives, and the messages that nobody received. */
void rs_add_traffic(cJSON *json, const rs_run_result *result);
