/* A chart of lines as SVG, with a legend. Each line has its own colour and marker. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { RS_MOST_CHART_LINES = 8, RS_CHART_WIDTH = 1200, RS_CHART_HEIGHT = 484 };

/* Places are numbered from 0, and named by the points that stand on them. */
typedef enum rs_scale { RS_SIZES, RS_COUNTS, RS_PLACES, RS_MICROSECONDS, RS_GIGABYTES_A_SECOND } rs_scale;

typedef struct rs_chart_point {
    int line;
    double x, y;
    double top; /* of a whisker, if it is above y */
    const char *place;
} rs_chart_point;

typedef struct rs_chart {
    const char *title, *x_title, *note;
    const char *footnote; /* what the results must be read with; may be empty */
    rs_scale x_scale, y_scale;
    const GPtrArray *lines; /* their names */
    const GArray *points;   /* in order of x */
} rs_chart;

char *rs_chart_svg(const rs_chart *chart);
