/* What a figure shows. The renderers decide how, in terminal cells and with Cairo alike. */
#ifndef PKCOV_RESULT_FIGURE_H
#define PKCOV_RESULT_FIGURE_H

#include "pkcov/result/grid.h"

typedef struct {
    const char *label; /* with its unit */
    double min, max;   /* both 0: fit the data */
    bool log;
    Texts levels; /* the names of the places 1, 2 and so on, if it has any */
} Axis;

/* Heat maps */

/* A colour of a heat map and what it means. */
typedef struct {
    Ink ink;
    const char *label;

} HeatKey;

typedef struct {
    bool filled; /* false leaves the cell blank */
    double value;
    Ink ink;          /* one of the keys', shaded by |value| / limit */
    bool greyed;      /* beyond the scale; shown with '#' */
    bool marked;      /* the current or chosen cell */
    const char *text; /* replaces the number, such as "failed" */
    Tag tag;
} HeatCell;

typedef struct {
    const char *title;
    HeatCell *cells; /* row by row */
    Ink ink;         /* of the title */
} HeatFacet;

/* Facets share their labels and one colour scale. */
typedef struct {
    Texts rows, columns;
    const char *row_title, *column_title;
    HeatFacet *facets;
    size_t facet_count;
    size_t facet_columns; /* 0: as many as fit */
    HeatKey keys[5];      /* up to the first without a label */
    const char *unit;     /* of the values, for the legend; may be NULL */
    double limit;         /* |value| at full colour */
    bool root_scale;      /* shades by the square root, to tell small values apart */
    int decimals;
    bool
        named; /* a cell's key matters more than its number, so the keys' labels stand in the map */
    const char *greyed_label;
} Heat;

/* XY plots and histograms */

typedef enum {
    SERIES_POINTS,
    SERIES_LINE,      /* a NaN lifts the pen */
    SERIES_BAND,      /* from y to y_high */
    SERIES_HISTOGRAM, /* x holds the centres of equal bins; several histograms stack */
    SERIES_OUTLINE,   /* a histogram's outline alone, to lay over another */
    SERIES_VERTICAL,  /* a reference line at each x */
    SERIES_HORIZONTAL /* a reference line at each y */
} SeriesKind;

typedef struct {
    SeriesKind kind;
    Ink ink;
    const char *label; /* for the legend, which lists each label once; may be NULL */
    size_t count;
    const double *x, *y, *y_high;
    bool cloud; /* points stay fine dots however few they are, to match those of another facet */
} Series;

/* A few words beside a point. */
typedef struct {
    double x, y;
    const char *text;
    Ink ink;
} Callout;

typedef struct {
    const char *title;
    Axis x, y;
    Series *series; /* later ones lie on top; a facet without any stays blank */
    size_t series_count;
    Ink ink; /* of the title */
    Callout *callouts;
    size_t callout_count;
} PlotFacet;

typedef struct {
    PlotFacet *facets;
    size_t facet_count;
    size_t facet_columns; /* 0: as many as suit the space */
} Plot;

/* Bar charts and forest plots */

typedef struct {
    const char *label;
    double value;     /* NaN makes the row a heading */
    double low, high; /* an interval, if low < high */
    Ink ink;
    const char *text; /* the value in words, shown beside it */
    double more;      /* a further stretch of a bar, in the accent */
} Bar;

typedef struct {
    Bar *rows;
    size_t count;
    Axis axis;
    bool forest;                /* points with intervals, rather than bars from zero */
    double reference;           /* a line across the rows, unless 0 */
    double band_low, band_high; /* a shaded band, if low < high */
} Bars;

/* Compartment models */

typedef struct {
    const char *label;
    const char *flow; /* out of it, or for a side compartment to and fro */
} Compartment;

typedef struct {
    const char *input;
    Compartment *chain; /* that the drug passes through */
    size_t count;
    Compartment *sides; /* of the last in the chain */
    size_t side_count;
} Diagram;

typedef enum {
    FIGURE_PROSE,
    FIGURE_TABLE,
    FIGURE_HEAT,
    FIGURE_PLOT,
    FIGURE_BARS,
    FIGURE_DIAGRAM,
} FigureKind;

typedef struct {
    const char *name;
    const char *title;
    const char
        *finding; /* what it shows in a sentence, where the study's headline does not; or NULL */
    const char *caption; /* a line underneath, or NULL */
    FigureKind kind;
    union {
        Texts prose; /* paragraphs */
        Grid *grid;
        Heat heat;
        Plot plot;
        Bars bars;
        Diagram diagram;
    };
    Pool *pool; /* what a figure points to lives here, or is immutable and outlives it */
} Figure;

/* Each sets the figure's kind and title, and returns the part to fill in. */
Grid *figure_table(Figure *figure, const char *title, const char *headings);
Heat *figure_heat(Figure *figure, const char *title, Texts rows, Texts columns);
Plot *figure_plot(Figure *figure, const char *title);
Bars *figure_bars(Figure *figure, const char *title, Axis axis);
Diagram *figure_diagram(Figure *figure, const char *title, const char *input);
/* Also the way to say why there is nothing to draw. */
void figure_prose(Figure *figure, const char *title);

void figure_add_paragraph(Figure *figure, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the new facet's blank cells. */
HeatCell *figure_add_heat_facet(Figure *figure, const char *title);
PlotFacet *figure_add_plot_facet(Figure *figure, const char *title, Axis x, Axis y);
/* Adds to the last facet, and copies the series' numbers. */
void figure_add_series(Figure *figure, Series series);
void figure_add_callout(Figure *figure, Callout callout);
void figure_add_bar(Figure *figure, Bar bar);
void figure_add_compartment(Figure *figure, const char *label, const char *flow);

/* From 0 to 1. */
double heat_shade(const Heat *heat, double value);

#endif
