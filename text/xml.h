/* An XML file as a tree of elements. */
#pragma once

#include <glib.h>

typedef struct rs_xml {
    char *name;
    char **keys, **values;
    GString *text;
    int line;
    struct rs_xml *parent, *child, *last_child, *next;
} rs_xml;

/** What comes before the first tag and after the last, such as a shell's prompt, is passed over. */
rs_xml *rs_xml_parse(const char *text, const char *origin, GError **error);
void rs_xml_free(rs_xml *root);

/** "" if it is not there. */
const char *rs_xml_attribute(const rs_xml *element, const char *key);

/** In decimal, or in hexadecimal after 0x; any unit after it is ignored. It always fits an int. */
double rs_xml_number(const rs_xml *element, const char *key, double otherwise);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_xml, rs_xml_free)
