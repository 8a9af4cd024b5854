/* The files of this folder that the build puts into the program. */
#pragma once

typedef struct rs_embedded_file {
    const char *name; /* without folder and ending; NULL ends a list */
    const char *text;
} rs_embedded_file;

/* A fitted preset extends one whose name has this ending, and which is not listed. */
#define RS_DATA_SHEET "-data-sheet"

extern const rs_embedded_file rs_preset_files[];
extern const rs_embedded_file rs_schema_files[];
