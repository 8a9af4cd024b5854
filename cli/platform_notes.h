/* Tells the user, on stderr, of the platform values that will not do what they seem to. */
#pragma once

#include "platforms/document.h"

void rs_print_platform_notes(const rs_document *document);

/** Name the values from --set that belong to another library than @p library, as --library names it. */
void rs_print_other_libraries_settings(const rs_document *document, const char *library);
