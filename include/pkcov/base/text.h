/* Text is UTF-8 throughout. */
#ifndef PKCOV_BASE_TEXT_H
#define PKCOV_BASE_TEXT_H

#include "pkcov/base/pool.h"

#include <string.h>
#include <wchar.h>

typedef struct {
    const char **items;
    size_t count;
} Texts;

/* Sets the locale for decoding. Returns whether the user's terminal takes UTF-8. */
bool text_start(void);

/* Ignores letter case. */
bool text_same(const char *a, const char *b);
char *text_trimmed(Pool *pool, const char *text, size_t length);
/* Splits at any of `separators`, trims the pieces and drops empty ones. NULL gives none. At commas
 * or colons, a name in `backticks` stays whole. */
Texts text_split(Pool *pool, const char *text, const char *separators);
/* Whether a list such as "a,b" holds `item`, in any letter case. NULL holds nothing. */
bool list_holds(const char *list, const char *item);
/* The same for a list such as " a b c ". */
bool word_is_in(const char *word, const char *list);
/* Whether any word of a text, as in "100 mg IV", is in such a list. */
bool text_mentions(const char *text, const char *list);

/* Decodes one character and advances. Control characters and bad bytes become '?'. */
wchar_t text_next(const char **text);
/* In Unicode's composed form, so that an accent has one spelling. ASCII keeps its pointer. */
const char *text_composed(Pool *pool, const char *text);
/* In terminal cells. */
int text_width(const char *text);
/* Drops the middle of a name that is too wide, as names often differ only at the end. */
const char *text_abridged(Pool *pool, const char *text, int width);
/* A copy that is safe to send to a terminal; line breaks stay. */
char *text_printable(Pool *pool, const char *text);
/* Breaks at spaces and line breaks into lines of at most `width` cells. */
Texts text_wrap(Pool *pool, const char *text, int width);
/* Quoted for a POSIX shell, where needed. */
const char *text_for_shell(Pool *pool, const char *text);

void texts_add(Pool *pool, Texts *texts, const char *text);
void texts_extend(Pool *pool, Texts *texts, Texts more);
void texts_printf(Pool *pool, Texts *texts, const char *format, ...) PRINTF_LIKE(3, 4);
/* Views a NULL-terminated array. The view must not be added to. */
Texts texts_of(const char *const *array);
char *texts_join(Pool *pool, Texts texts, const char *separator);
/* The index of `text` in any letter case, or -1. */
int texts_find(Texts texts, const char *text);
/* The neighbour of `text`, going round; or an end, if it is not among them. */
const char *texts_beside(Texts texts, const char *text, int direction);
/* The choice with the least edit distance, or "" if there are none. */
const char *texts_nearest(Texts choices, const char *text);

/* In any letter case. NULL if it is not there. */
const char *text_find(const char *text, const char *part);

/* Copies, and returns the end of the copy. */
static inline char *text_put(char *to, const char *from, size_t length)
{
    return (char *)memcpy(to, from, length) + length;
}

#endif
