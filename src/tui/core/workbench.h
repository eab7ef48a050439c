/* The workbench's state and parts. Nothing here touches the terminal, so tests can drive it. */
#ifndef PKCOV_TUI_CORE_WORKBENCH_H
#define PKCOV_TUI_CORE_WORKBENCH_H

#include "pkcov/lesson/lesson.h"
#include "pkcov/render/cells.h"
#include "tui/core/engine.h"
#include "tui/core/key.h"
#include "tui/core/view.h"

enum {
    MAX_PANES = 12,
    MAX_UNDO = 100,
    KNOBS = -1,
    BOX_MARGINS = 4,
    LINE_SIZE = 8192
};

/* What a view keeps while another is shown. */
typedef struct {
    const View *view;
    const Tab *tab;
    Result *result, *pinned;
    Result *before; /* of a view that trails */
    Options *pinned_options;
    int focus; /* KNOBS, or a pane */
    int knob, knob_top;
    Cursor cursors[MAX_PANES];
    unsigned long visited; /* when it was last shown, in views shown so far */
} Page;

typedef struct {
    const char *name;
    int band;  /* -1 beside the knobs */
    Area area; /* as last drawn */
} Pane;

typedef struct {
    bool running;
    size_t done, total;
    const char *unit;
} Progress;

typedef struct Overlay Overlay;

/* A list or a text over the view. */
struct Overlay {
    Pool *pool; /* NULL while none is open */
    Figure figure;
    Cursor cursor;
    /* Takes the key of the chosen row. Without it, Enter closes. */
    void (*choose)(Workbench *bench, const char *key);
    bool hotkeys;    /* a row whose first cell is one character is chosen by that key */
    bool by_initial; /* a letter without another use goes to the next row that starts with it */
    /* If set, the overlay stays open after a choice, and this makes its figure again. */
    void (*refill)(Workbench *bench, Overlay *overlay);
    void (*type)(Workbench *bench); /* takes a capital or Ctrl-U, which start a value; or NULL */
    const Binding *keys;
    Area area;
};

typedef struct {
    /* NULL while not editing. On false the line stays open and shows the error. */
    bool (*accept)(Workbench *bench, const char *text, Error *error);
    /* Opens a list to go with the text so far, which the arrows then move in. May be NULL. */
    void (*suggest)(Workbench *bench, const char *text);
    const char *label, *help;
    const Setting *setting;
    const char *start; /* of the line of a repeated setting that the text completes, or NULL */
    const Binding *keys[64]; /* of the view, for the finder to offer; ended by NULL */
    bool is_path;
    bool fresh; /* the first character typed replaces the text */
    char text[LINE_SIZE];
    size_t caret;
    Error error;
} Editor;

/* A task in the chore lane, and what follows it. */
typedef struct {
    Pool *pool;
    Task task;
    const char *doing; /* for the status line */
    bool only_data;    /* it opens a data set, and not a whole scenario */
    void (*done)(Workbench *bench, const Result *result, const Error *error);
} Chore;

typedef struct Course Course;

struct Workbench {
    Pool *pool, *scratch;
    Engine *engine;
    Look look;
    int width, height;

    Pool *option_pool;
    Options *options;
    struct {
        Pool *pool;
        Options *options;
    } undo[MAX_UNDO];
    size_t undo_count, redo_count; /* what was undone follows what can be */
    bool remembered;               /* this key press has its undo step */

    Page *pages, *page;
    size_t page_count;
    unsigned long visits;
    Pane panes[MAX_PANES];
    int pane_count;
    bool all_knobs, zoomed, one_facet, flipped;

    Progress progress[LANE_COUNT];
    bool stale;       /* the result is not that of the current settings */
    bool stopped;     /* by the user */
    double next_step; /* by clock_seconds, while a view plays; else 0 */
    bool was_playing; /* when this key was pressed */
    bool refit;       /* the next result gets scales of its own */
    Error error;      /* of the last run */
    Chore chore;
    Course *course; /* the lesson or demo that is playing, or NULL */
    ViewFinder *find_view;

    int key; /* being pressed */
    Overlay overlay;
    Editor editor;
    char message[1024];

    char source[256];
    struct {
        Pool *pool;
        const char *path, *stamps;
    } watched;          /* the run's files, as they were last seen */
    char exporting[64]; /* what the export menu chose */
    const char *folder; /* of the file picker */
    Area knob_area;
    Key dragged; /* the click that a drag goes on from, or none */
    Area screen; /* as last drawn */
    int caret_x, caret_y;
    bool greeting, mouse, repaint, quit;
};

/* Each part below uses only those before it. */

/* core/layout.c */
bool bench_is_large(const Workbench *bench);
bool knobs_shown(const Workbench *bench);
/* Rather than a row. */
bool knobs_have_pane(const Workbench *bench);
bool pages_share_title(const Page *a, const Page *b);
const Band *bench_bands(const Workbench *bench);
void panes_arrange(Workbench *bench);
/* As shown, with a pinned result laid in. False if there is nothing yet. */
bool pane_figure(const Workbench *bench, int pane, Figure *figure);
/* The focused pane, or the first while the knobs have the focus. */
int pane_current(const Workbench *bench);

/* core/key.c */
const char *key_name(Pool *pool, int key);
/* The arrow or paging key that a key stands for, or 0. */
int key_motion(int key);

/* widgets/boxes.c */
/* Returns its inside. */
Area draw_box(Area area, bool focused);
/* On the top row; either text may be NULL. */
void draw_heading(Area area, const char *title, const char *remark, Style style);
Style title_style(const Canvas *canvas, bool focused);
/* Of the chosen one among several words. */
Style chip_style(const Canvas *canvas, Ink ink);

/* widgets/bundled.c */
typedef struct {
    const char *name, *about;
    const char *key; /* opens it */
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Entries;

Entries bundled_sets(Pool *pool);
Entries bundled_lessons(Pool *pool);
Entries bundled_terms(Pool *pool);

/* widgets/cursor.c */
void cursor_move(Cursor *cursor, const Figure *figure, int key);
void cursor_pick(Cursor *cursor, const Figure *figure, size_t item);
Tag cursor_tag(const Cursor *cursor, const Figure *figure);
/* Moves to the next row or cell that holds `text`, or with `exact` has it as its key. */
bool cursor_find(Cursor *cursor, const Figure *figure, const char *text, bool exact);
size_t figure_facets(const Figure *figure);

/* core/workbench.c: state */
void workbench_free(Workbench *bench);
void workbench_resize(Workbench *bench, int width, int height);
void workbench_collect(Workbench *bench);
/* The current view's, with its preset. */
Scenario bench_scenario(Pool *pool, const Workbench *bench);
void bench_rerun(Workbench *bench);
void bench_stop(Workbench *bench);
bool bench_busy(const Workbench *bench);
bool bench_is_writing(const Workbench *bench);
/* These give NULL if there is no such view, or setting of the current one. */
Page *bench_page(Workbench *bench, const char *view);
const Setting *bench_setting(const Workbench *bench, const char *name);
/* Returns the chore to fill in; bench_start_chore then submits it. */
Chore *bench_new_chore(Workbench *bench, const char *doing, const char *path);
void bench_start_chore(Workbench *bench);

/* core/edits.c: changing settings */
bool bench_change(Workbench *bench, const Setting *setting, const char *text, Error *error);
void bench_replace_options(Workbench *bench, const Options *options);
void bench_undo(Workbench *bench);
void bench_redo(Workbench *bench);
/* The value of a repeated setting, with `line` for those that begin with `start`. */
const char *lines_replaced(Pool *pool, Texts lines, const char *start, const char *line);
Options *options_for_other_data(Pool *pool, const Options *options, const char *data);
/* Gives `other` the model of `options`, with their data as its study. */
void options_carry_model(Pool *pool, const Options *options, Options *other);

/* core/navigation.c */
void bench_show_page(Workbench *bench, Page *page);
/* These return to the page that was shown last, of a tab or of those that share a title. */
void bench_show_tab(Workbench *bench, const Tab *tab);
void bench_show_title(Workbench *bench, const Page *page);

/* widgets/knobs.c, panes.c */
const Setting *knob_current(Workbench *bench);
void knobs_draw(Workbench *bench, Area box);
void knobs_draw_in_line(Workbench *bench, Area area);
int knobs_height(Workbench *bench, Area area, bool spaced);
void knobs_move(Workbench *bench, int key);
/* False if the setting is not among those shown. knobs_go_to then shows them all. */
bool knobs_point_at(Workbench *bench, const Setting *setting);
void knobs_go_to(Workbench *bench, const Setting *setting);
void panes_draw(Workbench *bench, Area area);
void pane_draw(Workbench *bench, int pane, Area area);

/* widgets/playing.c */
extern const Binding time_keys[], stepping_keys[];
/* Returns the seconds until it is due again, or -1. */
double playing_tick(Workbench *bench);
/* watch.c: reruns if a NONMEM run has changed. Returns the seconds until it should look again, or
 * -1. */
double watch_tick(Workbench *bench);

/* widgets/editor.c */
Editor *editor_open(Workbench *bench, const char *label, const char *text,
                    bool (*accept)(Workbench *bench, const char *text, Error *error));
void editor_cancel(Workbench *bench);
void editor_press(Workbench *bench, int key);
void editor_draw(Workbench *bench, Area area);

/* widgets/overlay.c */
Overlay *overlay_open(Workbench *bench);
void overlay_close(Workbench *bench);
void overlay_tell(Workbench *bench, const char *title, const char *text);
/* Adds a row of a label and a description to an overlay's table. */
void overlay_add(Overlay *overlay, const char *label, const char *description, const char *key);
void overlay_search(Workbench *bench);
void overlay_press(Workbench *bench, Key key);
void overlay_draw(Workbench *bench, Area area);

/* widgets/typing.c, remedies.c, opening.c, exporting.c, help.c, moving.c, finder.c */

void remedies_open(Workbench *bench);
void picker_open(Workbench *bench);
/* A data set or a scenario. */
/* If its data are a control stream, it opens on the code, at NONMEM's values. */
void scenario_suit_run(Scenario *scenario);
void bench_open_path(Workbench *bench, const char *path);
/* Takes the scenario on only if its data load. */
void bench_open_scenario(Workbench *bench, const Scenario *scenario);
void export_menu_open(Workbench *bench);
void help_open(Workbench *bench, const Binding **bindings, size_t count);
/* What to say about the thing that has the focus. */
const char *focus_text(Workbench *bench);
/* What the view shows now, in a sentence; or NULL. */
const char *bench_headline(const Workbench *bench);
void notes_open(Workbench *bench);
void glossary_open(Workbench *bench);
void bench_find_text(Workbench *bench, const char *text);
void bench_move(Workbench *bench, int key);
void finder_open(Workbench *bench, const Binding **bindings, size_t count);

/* tabs/tabs.c */
Workbench *workbench_new(size_t threads, Look look);
const Tab *tab_at(size_t index);
const View *view_named(const char *name, Error *error);

/* core/mouse.c, keys.c */
void mouse_use(Workbench *bench, Key key);
void workbench_press(Workbench *bench, Key key);
/* Every binding that applies now, the most particular first. */
const Binding **bench_bindings(Workbench *bench, size_t *count);

/* widgets/status.c, frame.c */
void status_draw(Workbench *bench, Area area);
void footer_draw(Workbench *bench, Area area);
const Canvas *workbench_draw(Workbench *bench);

#endif
