/* Quantities with units. GB is 10^9 bytes, GiB is 2^30, and Gb is bits. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum rs_quantity {
    RS_DURATION,  /* picoseconds */
    RS_RATE,      /* bytes a second */
    RS_SIZE,      /* bytes; a bare number is bytes, and a bare K, M, G or T is binary, as in nccl-tests */
    RS_FREQUENCY, /* things a second */
} rs_quantity;

/** The names of the above in the platform schema, ending with NULL. */
extern const char *const rs_quantity_names[];

/** Rates and frequencies must be positive, and sizes whole. @p value is untouched on failure. */
gboolean rs_parse_quantity(const char *text, rs_quantity quantity, double *value, GError **error);

/* Short text returned by value, so that it can go straight into a printf. */
typedef struct rs_label {
    char text[64];
} rs_label;

rs_label rs_label_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/** In the largest unit that is exact: "8 B", "64 KiB", "1 MB". */
rs_label rs_format_size(uint64_t bytes);
/** To four digits: "1.049 MB". */
rs_label rs_format_amount(double bytes);
rs_label rs_format_rate(double bytes_per_second);
rs_label rs_format_duration(int64_t picoseconds);

/** As "1 node" or "2 nodes". */
rs_label rs_format_count(int64_t count, const char *noun);
