/* The line editor, on the status line. */
#include "tui/core/workbench.h"

#include "pkcov/base/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

Editor *editor_open(Workbench *bench, const char *label, const char *text,
                    bool (*accept)(Workbench *bench, const char *text, Error *error))
{
    Editor *editor = &bench->editor;
    *editor = (Editor){.accept = accept, .label = label};
    if (strlen(text) < sizeof editor->text) {
        editor->caret = stpcpy(editor->text, text) - editor->text;
    } else {
        editor->accept = NULL;
        bench_say(bench, "That value is too long to edit here; export the scenario and edit that.");
    }
    return editor;
}

static void replace(Editor *editor, size_t from, size_t to, const char *text)
{
    size_t length = strlen(text);
    size_t tail = strlen(editor->text + to) + 1;
    if (from + length + tail > sizeof editor->text)
        return;
    memmove(editor->text + from + length, editor->text + to, tail);
    editor->caret = text_put(editor->text + from, text, length) - editor->text;
}

/* The start of the neighbouring character. */
static size_t beside(const Editor *editor, size_t at, int direction)
{
    if (direction < 0 ? at == 0 : editor->text[at] == '\0')
        return at;
    do
        at += direction;
    while (at > 0 && (editor->text[at] & 0xc0) == 0x80);
    return at;
}

static const char *without_tilde(Pool *pool, const char *path)
{
    const char *home = getenv("HOME");
    return home && strncmp(path, "~/", 2) == 0 ? pool_printf(pool, "%s%s", home, path + 1) : path;
}

/* Types as much of a file's name as all that match have in common. */
static void complete_path(Workbench *bench)
{
    Editor *editor = &bench->editor;
    Pool *pool = bench->scratch;
    const char *typed = path_name(editor->text);
    Texts names = folder_list(pool, path_resolve(pool, ".", without_tilde(pool, editor->text)));
    char *common = NULL;
    for (size_t i = 0; i < names.count; i++) {
        if (strncmp(names.items[i], typed, strlen(typed)) != 0)
            continue;
        common = common ? common : pool_strdup(pool, names.items[i]);
        size_t same = 0;
        while (common[same] && common[same] == names.items[i][same])
            same++;
        while (same > 0 && (common[same] & 0xc0) == 0x80)
            same--;
        common[same] = '\0';
    }
    if (common)
        replace(editor, typed - editor->text, strlen(editor->text), common);
}

static void type(Editor *editor, int key)
{
    char bytes[MB_LEN_MAX + 1] = "";
    if (wcrtomb(bytes, key, &(mbstate_t){0}) == (size_t)-1)
        return;
    if (editor->fresh)
        replace(editor, 0, strlen(editor->text), bytes);
    else
        replace(editor, editor->caret, editor->caret, bytes);
}

void editor_cancel(Workbench *bench)
{
    bench->editor.accept = NULL;
    if (bench->editor.suggest)
        overlay_close(bench);
}

static void finish(Workbench *bench)
{
    Editor *editor = &bench->editor;
    const char *text = text_trimmed(bench->scratch, editor->text, strlen(editor->text));
    const Pool *list = bench->overlay.pool;
    if (!editor->accept(bench, editor->is_path ? without_tilde(bench->scratch, text) : text,
                        &editor->error))
        return;
    editor->accept = NULL;
    if (editor->suggest && bench->overlay.pool == list)
        overlay_close(bench);
}

void editor_press(Workbench *bench, int key)
{
    Editor *editor = &bench->editor;
    size_t caret = editor->caret;
    editor->error = (Error){0};
    if (editor->suggest && bench->overlay.pool &&
        (key == PRESS_UP || key == PRESS_DOWN || key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)) {
        cursor_move(&bench->overlay.cursor, &bench->overlay.figure, key);
        return;
    }
    if (key == '\n')
        finish(bench);
    else if (key == PRESS_ESCAPE)
        editor_cancel(bench);
    else if (key == PRESS_LEFT || key == PRESS_RIGHT)
        editor->caret = beside(editor, caret, key == PRESS_LEFT ? -1 : 1);
    else if (key == PRESS_HOME || key == CONTROL('A'))
        editor->caret = 0;
    else if (key == PRESS_END || key == CONTROL('E'))
        editor->caret = strlen(editor->text);
    else if (key == PRESS_BACKSPACE)
        replace(editor, beside(editor, caret, -1), caret, "");
    else if (key == PRESS_DELETE)
        replace(editor, caret, beside(editor, caret, 1), "");
    else if (key == CONTROL('U'))
        replace(editor, 0, strlen(editor->text), "");
    else if (key == '\t' && editor->is_path)
        complete_path(bench);
    else if (key >= ' ')
        type(editor, key);
    editor->fresh = false;
    if (editor->accept && editor->suggest && key != '\n')
        editor->suggest(bench, editor->text);
}

void editor_draw(Workbench *bench, Area area)
{
    const Editor *editor = &bench->editor;
    int x = area_text(area, 1, 0, pool_printf(bench->scratch, "%s: ", editor->label),
                      (Style){.ink = INK_ACCENT, .bold = true});
    /* Scrolls so that the caret stays in view. */
    const char *shown = editor->text;
    int caret_x = text_width(pool_strndup(bench->scratch, shown, editor->caret));
    while (caret_x > 0 && x + caret_x > area.width - 2)
        caret_x -= wcwidth(text_next(&shown));
    area_text(area, x, 0, shown, (Style){.reverse = editor->fresh});
    bench->caret_x = area.x + x + caret_x;
    bench->caret_y = area.y;
}
