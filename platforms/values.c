/* A document's values, each as its type. */
#include "platforms/document.h"
#include "text/input.h"

double rs_document_number(const rs_document *document, const char *path) {
    const cJSON *value = rs_document_value(document, path);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

int rs_document_int(const rs_document *document, const char *path) {
    return (int)rs_document_number(document, path);
}

gboolean rs_document_flag(const rs_document *document, const char *path) {
    return cJSON_IsTrue(rs_document_value(document, path));
}

gboolean rs_document_is(const rs_document *document, const char *path, const char *word) {
    return rs_find_word(rs_document_text(document, path), (const char *const[]){word, NULL}) == 0;
}

const char *rs_document_text(const rs_document *document, const char *path) {
    return cJSON_GetStringValue(rs_document_value(document, path));
}

double rs_quantity_or(const cJSON *value, rs_quantity quantity, double fallback) {
    if (cJSON_IsNumber(value)) return value->valuedouble;
    if (value) rs_parse_quantity(value->valuestring, quantity, &fallback, NULL);
    return fallback;
}

double rs_document_rate(const rs_document *document, const char *path) {
    return rs_quantity_or(rs_document_value(document, path), RS_RATE, 0);
}

int64_t rs_document_duration(const rs_document *document, const char *path) {
    return (int64_t)rs_quantity_or(rs_document_value(document, path), RS_DURATION, 0);
}

uint64_t rs_document_size(const rs_document *document, const char *path) {
    return (uint64_t)rs_quantity_or(rs_document_value(document, path), RS_SIZE, 0);
}
