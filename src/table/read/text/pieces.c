/*
 * The text is cut at line ends, and each worker reads a piece into a sheet of its own. That is a
 * guess, as a line may end within quotes. A piece that had a fault, or whose guess was wrong, is
 * read again in its turn by the file's own splitter, which knows where it stands.
 */
#include "table/read/text/pieces.h"

enum {
    PIECE = 1 << 16
};

typedef struct {
    Sheet *sheet;
    Rows *rows;
    size_t lines; /* of the piece just read; 0 if that failed */
} Reader;

struct Pieces {
    Pool *scratch;
    Splitter *splitter;
    Rows *rows;
    Sheet *sheet;
    Reader *readers; /* for each worker, once the columns are known */
    const char **cuts;
    bool sound;
};

Pieces *pieces_new(Pool *scratch, Splitter *splitter, Rows *rows, Sheet *sheet)
{
    return pool_copy(scratch, &(Pieces){scratch, splitter, rows, sheet, .sound = true}, 1,
                     sizeof(Pieces));
}

static void add_readers(Pieces *pieces)
{
    size_t count = team_size(pieces->sheet->monitor->team);
    pieces->readers = POOL_NEW(pieces->scratch, Reader, count);
    for (Reader *reader = pieces->readers; reader < pieces->readers + count; reader++) {
        reader->sheet = sheet_branch(pieces->scratch, pieces->sheet);
        reader->rows = rows_branch(pieces->rows, reader->sheet);
    }
}

static void read_piece(void *context, size_t unit, size_t worker)
{
    const Pieces *pieces = context;
    Reader *reader = &pieces->readers[worker];
    size_t size = (size_t)(pieces->cuts[unit + 1] - pieces->cuts[unit]);
    Pool *pool = pool_new();
    Splitter *splitter = splitter_new(pool, pieces->splitter->separator, size, NULL);
    splitter_into(splitter, reader->rows);
    rows_restart(reader->rows);
    bool read = splitter_feed(splitter, pieces->cuts[unit], size) && !splitter->csv.quoted;
    reader->lines = read ? splitter->line - 1 : 0;
    pool_free(pool);
}

static bool keep_piece(void *context, size_t unit, size_t worker)
{
    Pieces *pieces = context;
    const Reader *reader = &pieces->readers[worker];
    Splitter *splitter = pieces->splitter;
    if (reader->lines == 0 || splitter->csv.quoted)
        return pieces->sound = splitter_feed(splitter, pieces->cuts[unit],
                                             (size_t)(pieces->cuts[unit + 1] - pieces->cuts[unit]));
    pieces->sound = rows_merge(pieces->rows, reader->rows, splitter->line - 1);
    splitter->line += reader->lines;
    return pieces->sound;
}

/* Just after the first line end from `at` on, or NULL. */
static const char *next_line(const char *at, const char *end)
{
    const char *found = at < end ? memchr(at, '\n', (size_t)(end - at)) : NULL;
    return found ? found + 1 : NULL;
}

bool pieces_feed(Pieces *pieces, const char *text, size_t size)
{
    const char *end = text + size, *cut;
    Team *team = pieces->sheet->monitor->team;
    /* In order, to the end of a line and until the table has been found. */
    do {
        cut = next_line(pieces->readers || end - text < PIECE ? text : text + PIECE, end);
        if (!cut || team_size(team) == 1)
            return splitter_feed(pieces->splitter, text, (size_t)(end - text));
        if (!splitter_feed(pieces->splitter, text, (size_t)(cut - text)))
            return false;
        text = cut;
    } while (pieces->sheet->table.rows == 0);

    Pool *pool = pool_new();
    size_t count = 0;
    for (pieces->cuts = NULL; cut; cut = end - cut > PIECE ? next_line(cut + PIECE, end) : NULL)
        PUSH(pool, pieces->cuts, count) = text = cut;
    if (!pieces->readers && count > 1)
        add_readers(pieces);
    /* After a cancellation, the caller's next look at the monitor ends the reading. */
    bool whole = team_run(team, &(Work){count - 1, read_piece, keep_piece, pieces});
    pool_free(pool);
    return pieces->sound && (!whole || splitter_feed(pieces->splitter, text, (size_t)(end - text)));
}
