/* String comparisons for the modules that run inside the dynamic loader. This header needs no libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** What follows @p prefix in @p text, or NULL. */
static inline const char *rs_text_after(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix) text++, prefix++;
    return *prefix ? NULL : text;
}

static inline bool rs_same_text(const char *a, const char *b) {
    const char *rest = rs_text_after(a, b);
    return rest && !*rest;
}
