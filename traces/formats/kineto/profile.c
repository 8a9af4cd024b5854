/* Reading the events one at a time, and keeping the few numbers that are needed of the few that are. */
#include "traces/formats/kineto/profile.h"

#include "text/input.h"
#include "text/json_stream.h"

#include <string.h>

typedef struct reader {
    rs_kineto *profile;
    rs_catalogue *catalogue;
    rs_source *source;
    bool has_origin;
    GArray *launches, *exchange_calls;
    GHashTable *streams;
} reader;

static const char *text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(rs_json_member(object, key));
    return text ? text : "";
}

/* Old files have some numbers as text. */
static double number_of(const cJSON *object, const char *key, double otherwise) {
    const cJSON *value = rs_json_member(object, key);
    if (cJSON_IsString(value)) return g_ascii_strtod(value->valuestring, NULL);
    return cJSON_IsNumber(value) ? value->valuedouble : otherwise;
}

static int64_t whole_number_of(const cJSON *object, const char *key, int64_t otherwise) {
    double value = number_of(object, key, (double)otherwise);
    return fabs(value) < 1e18 ? (int64_t)value : otherwise;
}

static rs_time to_time(double microseconds) {
    const double most = (double)RS_TIME_LIMIT / 4 / RS_MICROSECOND;
    return llround(fmin(fmax(microseconds, -most), most) * 1000) * RS_NANOSECOND;
}

static int stream_number(const reader *self, const cJSON *arguments, const char *key) {
    void *name = GSIZE_TO_POINTER((uint64_t)whole_number_of(arguments, key, 0));
    if (!g_hash_table_contains(self->streams, name))
        g_hash_table_insert(self->streams, name, GINT_TO_POINTER(self->profile->streams++));
    return GPOINTER_TO_INT(g_hash_table_lookup(self->streams, name));
}

/* A kernel's name has its parameters and template arguments, which can run to pages. */
static int label_of(const reader *self, const char *name, bool is_kernel) {
    enum { LONGEST = 120 };
    if (is_kernel && g_str_has_prefix(name, "void ")) name += strlen("void ");
    g_autofree char *shown = g_utf8_make_valid(name, (gssize)(is_kernel ? MIN(strlen(name), LONGEST) : strlen(name)));
    return rs_catalogue_label(self->catalogue, shown);
}

static void add_gpu_work(const reader *self, rs_profiled event, const char *name, const cJSON *arguments) {
    event.label = label_of(self, name, true);
    event.stream = stream_number(self, arguments, "stream");
    /* Any kernel that a collective's call launches has its arguments, and so has the check of TORCH_NCCL_NAN_CHECK. */
    if (rs_is_exchange_kernel(name) || (rs_json_member(arguments, "Collective name") && !strstr(name, "checkForNaN"))) {
        event.kind = RS_GPU_EXCHANGE;
        event.exchange = rs_exchange_read(self->profile, name, arguments);
    }
    g_array_append_val(self->profile->events, event);
}

static void add_runtime_call(const reader *self, rs_profiled event, const char *name) {
    if (strstr(name, "Launch") || strstr(name, "Memcpy") || strstr(name, "Memset")) {
        g_array_append_val(self->launches, event);
        return;
    }
    if (strstr(name, "DeviceSynchronize") || strstr(name, "CtxSynchronize") || strcmp(name, "cudaFree") == 0)
        event.kind = RS_DEVICE_SYNC;
    else if (strstr(name, "Synchronize"))
        event.kind = RS_STREAM_SYNC;
    else if (strstr(name, "StreamWaitEvent"))
        event.kind = RS_SOME_WAIT;
    else if (strstr(name, "EventRecord") && event.end - event.begin > RS_CLOSE)
        event.kind = RS_SLOW_CALL;
    else
        return;
    event.label = label_of(self, name, false);
    g_array_append_val(self->profile->events, event);
}

static void add_known_wait(const reader *self, rs_profiled event, const cJSON *arguments) {
    event.kind = RS_KNOWN_WAIT;
    event.correlation = whole_number_of(arguments, "wait_on_cuda_event_record_corr_id", -1);
    if (event.correlation < 0 || whole_number_of(arguments, "wait_on_stream", -1) < 0) return;
    event.stream = stream_number(self, arguments, "stream");
    event.other_stream = stream_number(self, arguments, "wait_on_stream");
    self->profile->knows_waits = true;
    g_array_append_val(self->profile->events, event);
}

static void add_full_queue(const reader *self, rs_profiled event) {
    event.kind = RS_FULL_QUEUE;
    event.found_queue_full = true;
    g_array_append_val(self->profile->events, event);
}

static void add_host_work(const reader *self, rs_profiled event, const char *name, bool is_annotation,
                          const cJSON *arguments) {
    if (g_str_has_prefix(name, "nccl:") || g_str_has_prefix(name, "symm_mem::") ||
        rs_json_member(arguments, "Collective name")) {
        event.kind = RS_EXCHANGE_CALL;
        event.exchange = rs_exchange_read(self->profile, name, arguments);
        if (event.exchange->kind != RS_UNKNOWN_EXCHANGE) g_array_append_val(self->exchange_calls, event);
    } else if (g_str_has_prefix(name, "gloo:")) {
        rs_catalogue_remark(self->catalogue, RS_SKIPPED, 1, "a Gloo collective; it stays as the host's work");
    } else if (is_annotation || g_str_has_prefix(name, "ProfilerStep#")) {
        event.kind = RS_ANNOTATION;
        event.label = label_of(self, name, false);
        g_array_append_val(self->profile->events, event);
        event.kind = RS_ANNOTATION_END;
        event.issued = event.end;
        g_array_append_val(self->profile->events, event);
    }
}

static void add_event(reader *self, const cJSON *json, int64_t line) {
    static const char *const categories[] = {"kernel",       "gpu_memset",  "memset",   "gpu_memcpy", "memcpy",
                                             "cuda_runtime", "cuda_driver", "runtime",  "cuda_sync",  "user_annotation",
                                             "cpu_op",       "operator",    "overhead", NULL};
    enum { FIRST_COPY = 3, FIRST_RUNTIME = 5, SYNC = 8, ANNOTATION, OVERHEAD = 12 };
    rs_kineto *profile = self->profile;
    int category = strcmp(text_of(json, "ph"), "X") == 0 ? rs_find_word(text_of(json, "cat"), categories) : -1;
    double start = number_of(json, "ts", 0);
    if (category < 0 || (start == 0 && number_of(json, "dur", 0) == 0)) return;
    const char *name = text_of(json, "name");
    if (category == OVERHEAD && strcmp(name, "Command Buffer Full") != 0) return;
    if (!self->has_origin) profile->origin = start;
    self->has_origin = true;
    const cJSON *arguments = rs_json_member(json, "args");
    rs_profiled event = {category < FIRST_COPY      ? RS_GPU_WORK
                         : category < FIRST_RUNTIME ? RS_GPU_COPY
                                                    : RS_LAUNCH,
                         .thread = (int)whole_number_of(json, "tid", 0),
                         .correlation = whole_number_of(arguments, "correlation", -1), .line = line};
    event.issued = event.begin = to_time(start - profile->origin);
    event.returned = event.end = event.begin + to_time(fmax(number_of(json, "dur", 0), 0));
    profile->first = MIN(profile->first, event.begin);
    profile->last = MAX(profile->last, event.end);
    if (category >= FIRST_RUNTIME) profile->host_end = MAX(profile->host_end, event.end);
    if (category < FIRST_RUNTIME)
        add_gpu_work(self, event, name, arguments);
    else if (category < SYNC)
        add_runtime_call(self, event, name);
    else if (category == OVERHEAD)
        add_full_queue(self, event);
    else if (category > SYNC)
        add_host_work(self, event, name, category == ANNOTATION, arguments);
    else if (strcmp(name, "Stream Wait Event") == 0)
        add_known_wait(self, event, arguments);
}

static gboolean read_events(reader *self, GError **error) {
    if (!rs_json_open(self->source, '[', error)) return FALSE;
    while (rs_json_has_more(self->source, ']', error)) {
        int64_t line = self->source->line;
        g_autoptr(cJSON) event = rs_json_next_value(self->source, error);
        if (!event) return FALSE;
        add_event(self, event, line);
    }
    return !*error;
}

static gboolean read_member(reader *self, GError **error) {
    rs_kineto *profile = self->profile;
    g_autofree char *key = rs_json_next_key(self->source, error);
    if (!key || strcmp(key, "traceEvents") == 0) return key && read_events(self, error);
    g_autoptr(cJSON) value = rs_json_next_value(self->source, error);
    if (strcmp(key, "baseTimeNanoseconds") == 0 && cJSON_IsNumber(value)) profile->base = value->valuedouble / 1000;
    if (strcmp(key, "host_name") == 0 && !profile->host) profile->host = g_strdup(cJSON_GetStringValue(value));
    if (strcmp(key, "distributedInfo") != 0 || !cJSON_IsObject(value) || profile->groups) return value != NULL;
    int64_t rank = whole_number_of(value, "rank", -1), size = whole_number_of(value, "world_size", 0);
    if (size < 0 || size > RS_MOST_TRACED_RANKS || rank < -1 || rank >= (size ? size : RS_MOST_TRACED_RANKS))
        return rs_refuse(error, "%s: distributedInfo has rank %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT "; correct it",
                         profile->path, rank, size);
    profile->rank = (int)rank;
    profile->world_size = (int)size;
    profile->groups = cJSON_DetachItemFromObjectCaseSensitive(value, "pg_config");
    return TRUE;
}

rs_kineto *rs_kineto_read(const char *path, rs_catalogue *catalogue, GError **error) {
    g_autoptr(rs_kineto) profile = g_new(rs_kineto, 1);
    *profile =
        (rs_kineto){path, -1, .host_end = -RS_TIME_LIMIT, .events = g_array_new(FALSE, FALSE, sizeof(rs_profiled)),
                    .exchanges = g_ptr_array_new_with_free_func(rs_exchange_free)};
    g_autoptr(rs_source) source = rs_source_open_text(path, error);
    g_autoptr(GArray) launches = g_array_new(FALSE, FALSE, sizeof(rs_profiled)),
                      exchange_calls = g_array_new(FALSE, FALSE, sizeof(rs_profiled));
    g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
    reader self = {profile, catalogue, source, false, launches, exchange_calls, streams};
    if (!source || !rs_json_open(source, '{', error)) return NULL;
    while (rs_json_has_more(source, '}', error) && read_member(&self, error)) continue;
    if (*error || !rs_source_check(source, error)) return NULL;
    if (profile->streams == 0)
        return rs_refuse_null(error, "%s: has no GPU work; profile with ProfilerActivity.CUDA as well", path);
    rs_kineto_order(profile, launches);
    rs_kineto_join_calls(profile, exchange_calls);
    return g_steal_pointer(&profile);
}

void rs_kineto_free(rs_kineto *profile) {
    g_array_unref(profile->events);
    g_ptr_array_unref(profile->exchanges);
    cJSON_Delete(profile->groups);
    g_free(profile->host);
    g_free(profile);
}
