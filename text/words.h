/* Words: lines of them, lists of them, and lists of numbers. */
#pragma once

#include <glib.h>
#include <stdint.h>

/** Cut @p line into @p words where it has blanks, up to any # that begins a word. Double quotes keep blanks, and in
 *  them a backslash escapes a quote, a backslash or an n. The array is emptied first, and ends with NULL past its
 *  length. */
gboolean rs_split_words(char *line, GPtrArray *words, GError **error);

/* In these two, spaces separate the @p choices. */
gboolean rs_is_one_of(const char *word, const char *choices);
gboolean rs_begins_with_any(const char *text, const char *choices);

/** The number of @p name among @p names, to which a copy is added if it is new. @p numbers is the index of those. */
int rs_number_name(GPtrArray *names, GHashTable *numbers, const char *name);

/** Add @p words, which end with NULL. */
void rs_add_words(GStrvBuilder *builder, char *const *words);
#define RS_ADD_WORDS(builder, ...) rs_add_words(builder, (char *const *)(const char *const[]){__VA_ARGS__, NULL})

/** A copy of one list of words, followed by another. */
GStrv rs_join_words(char *const *first, char *const *second);

/** Append @p word so that it would be read as one. */
void rs_append_word(GString *line, const char *word);

/** Append numbers such as "0-3,8,5x4" (where 5x4 is four fives), each below @p limit, to an array of int. */
gboolean rs_parse_list(const char *text, int limit, GArray *numbers, GError **error);
void rs_append_list(GString *line, const int *numbers, size_t count);

/** Read a whole number from @p least to @p most, which may be written as 1e6. */
gboolean rs_parse_count(const char *text, int64_t least, int64_t most, int64_t *value, GError **error);
