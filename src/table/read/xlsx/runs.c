/* The text of a cell or a shared string, which may come in runs of different styles. */
#include "table/read/xlsx/workbook.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void runs_start_element(Runs *runs, const char *name)
{
    runs->in_guide |= strcmp(name, "rPh") == 0;
}

void runs_append(Runs *runs, const char *text, size_t length)
{
    size_t room = MAX_FIELD_BYTES + 1 - runs->length;
    length = length < room ? length : room;
    memcpy(runs->text + runs->length, text, length);
    runs->length += length;
}

void runs_end_element(Runs *runs, const char *name, const char *text, size_t length)
{
    if (strcmp(name, "t") == 0 && !runs->in_guide)
        runs_append(runs, text, length);
    runs->in_guide &= strcmp(name, "rPh") != 0;
}

/* Excel writes what XML cannot hold as _x000D_, and such a text itself as _x005F_x000D_. */
static void runs_unescape(Runs *runs)
{
    const size_t escape = strlen("_x000D_");
    char *to = runs->text;
    runs->text[runs->length] = '\0';
    for (const char *from = runs->text; *from;) {
        bool escaped = from[0] == '_' && from[1] == 'x' &&
                       strspn(from + 2, "0123456789ABCDEFabcdef") == 4 && from[escape - 1] == '_';
        size_t size =
            escaped ? wcrtomb(to, (wchar_t)strtol(from + 2, NULL, 16), &(mbstate_t){0}) : 0;
        if (escaped && size != (size_t)-1) {
            to += *to ? size : 0;
            from += escape;
        } else {
            *to++ = *from++;
        }
    }
    runs->length = to - runs->text;
}

const char *runs_take(Runs *runs, size_t *length)
{
    runs_unescape(runs);
    size_t end = runs->length;
    while (end > 0 && isspace((unsigned char)runs->text[end - 1]))
        end--;
    runs->text[end] = '\0';
    runs->length = 0;
    size_t start = strspn(runs->text, " \t\r\n");
    *length = end - start;
    return runs->text + start;
}
