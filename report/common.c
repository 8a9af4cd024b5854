#include "report/common.h"

GString *rs_begin_line(GString *text, rs_style style, const char *heading) {
    g_string_append_printf(text, style == RS_SIGNED ? "\nranksim: %-13s" : "\n%-13s", heading);
    return text;
}

void rs_append_plainly(GString *text, const char *name) {
    for (; *name; name++) g_string_append_c(text, g_ascii_iscntrl(*name) ? ' ' : *name);
}

double rs_number_of(const cJSON *value) {
    return cJSON_IsRaw(value) ? g_ascii_strtod(value->valuestring, NULL) : value->valuedouble;
}

void rs_append_causes(GString *text, const rs_path *path, const rs_conditions *conditions, int most) {
    enum { LEAST_PERCENT = 5 };
    rs_path left = *path;
    if (path->end == 0) g_string_append(text, "nothing");
    for (int shown = 0; shown < most && path->end > 0; shown++) {
        int cause = rs_main_cause(&left);
        double percent = 100 * (double)left.spent[cause] / (double)path->end;
        if (percent < LEAST_PERCENT) return;
        g_string_append_printf(text, "%s%s %.0f%%", shown ? ", " : "", conditions->cause_names[cause], percent);
        left.spent[cause] = 0;
    }
}

rs_label rs_choice_label(const rs_choice *choice) {
    return choice->protocol ? rs_label_printf("%s/%s", choice->algorithm, choice->protocol)
                            : rs_label_printf("%s", choice->algorithm);
}

cJSON *rs_conditions_json(const rs_conditions *conditions) {
    cJSON *object = cJSON_CreateObject();
    rs_add_user_text(object, "platform", conditions->platform);
    cJSON_AddStringToObject(object, "library", conditions->library);
    cJSON *settings = cJSON_AddArrayToObject(object, "settings");
    for (const char *const *setting = conditions->settings; setting && *setting; setting++)
        cJSON_AddItemToArray(settings, rs_json_user_text(*setting));
    cJSON_AddNumberToObject(object, "seed", (double)conditions->seed);
    cJSON_AddStringToObject(object, "engine", conditions->engine);
    return object;
}

void rs_add_choice(cJSON *object, const rs_choice *choice) {
    cJSON_AddStringToObject(object, "algorithm", choice->algorithm);
    if (!choice->protocol) return;
    cJSON_AddStringToObject(object, "protocol", choice->protocol);
    cJSON_AddNumberToObject(object, "channels", choice->channels);
}

void rs_add_path(cJSON *object, const rs_path *path, const rs_conditions *conditions) {
    cJSON_AddNumberToObject(object, "time_us", rs_time_us(path->end));
    cJSON_AddStringToObject(object, "limited_by", conditions->cause_names[rs_main_cause(path)]);
    cJSON *causes = cJSON_AddObjectToObject(object, "critical_path_us");
    for (int cause = 0; cause < RS_CAUSES; cause++)
        if (path->spent[cause] > 0)
            cJSON_AddNumberToObject(causes, conditions->cause_names[cause], rs_time_us(path->spent[cause]));
}

char *rs_list_libraries(const rs_run_result *result) {
    GString *list = g_string_new(NULL);
    for (rs_api api = 0; api < RS_APIS; api++) {
        bool is_last = result->findings.apis >> api == 1;
        if (result->titles[api])
            g_string_append_printf(list, "%s%s", list->len == 0 ? "" : is_last ? " and " : ", ", result->titles[api]);
    }
    return g_string_free(list, FALSE);
}

static bool read_alike(const rs_choice *a, const rs_choice *b) {
    return a->kind == b->kind && a->api == b->api && a->algorithm == b->algorithm && a->protocol == b->protocol;
}

/* The calls of all that differ from this choice only in their channels; 0 if it is not the first of them. */
static uint64_t calls_like(const GArray *choices, guint index) {
    uint64_t calls = 0;
    for (guint i = 0; i < choices->len; i++) {
        const rs_choice *other = &g_array_index(choices, rs_choice, i);
        if (!read_alike(other, &g_array_index(choices, rs_choice, index))) continue;
        if (i < index) return 0;
        calls += other->calls;
    }
    return calls;
}

/* Whose it was goes without saying, unless several libraries have collectives. */
void rs_append_choices(GString *text, const rs_run_result *result, const char *heading) {
    const rs_choice *choices = (const rs_choice *)result->choices->data;
    bool mixed = false;
    for (guint i = 0; i < result->choices->len; i++) mixed |= choices[i].api != choices[0].api;
    for (guint i = 0; i < result->choices->len; i++) {
        uint64_t calls = calls_like(result->choices, i);
        if (calls == 0) continue;
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s%s%s by %s", i ? ", " : heading, calls,
                               mixed ? result->titles[choices[i].api] : "", mixed ? " " : "",
                               rs_collective_names[choices[i].kind], rs_choice_label(&choices[i]).text);
    }
}

void rs_add_outcome(cJSON *json, const rs_run_result *result) {
    cJSON_AddNumberToObject(json, "ranks_per_node", result->ranks_per_node);
    rs_add_diagnosis(json, result->diagnosis, result->caveats);
    rs_add_known_error(json, &result->known_error);
    rs_add_caveats_json(json, result->caveats);
    cJSON_AddNumberToObject(json, "unreceived_messages", (double)result->unreceived_messages);
    cJSON *collectives = cJSON_AddArrayToObject(json, "collectives");
    for (guint i = 0; i < result->choices->len; i++) {
        const rs_choice *choice = &g_array_index(result->choices, rs_choice, i);
        cJSON *entry = rs_json_append_object(collectives);
        cJSON_AddStringToObject(entry, "collective", rs_collective_names[choice->kind]);
        cJSON_AddStringToObject(entry, "library", result->titles[choice->api]);
        rs_add_choice(entry, choice);
        cJSON_AddNumberToObject(entry, "calls", (double)choice->calls);
    }
}
