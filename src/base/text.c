#include "pkcov/base/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>
#include <wctype.h>

bool text_start(void)
{
    setlocale(LC_CTYPE, "");
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    /* Not the user's own locale, whose letter cases may differ: Turkish has no i in "ID". */
    setlocale(LC_CTYPE, "C.UTF-8");
    return unicode;
}

/* Invisible characters that reorder or break the text around them. */
static bool is_layout_control(wchar_t c)
{
    return c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

/* A bad byte decodes to its negative. */
static long decode(const char **text)
{
    unsigned char first = (unsigned char)**text;
    wchar_t c = first;
    size_t length = first < 0x80 ? 1 : mbrtowc(&c, *text, strnlen(*text, 4), &(mbstate_t){0});
    bool valid = length <= 4;
    *text += valid ? length : 1;
    return valid ? (long)c : -(long)first;
}

wchar_t text_next(const char **text)
{
    long c = decode(text);
    if (c >= ' ' && c <= '~')
        return (wchar_t)c;
    return c <= 0 || wcwidth((wchar_t)c) < 0 || is_layout_control((wchar_t)c) ? L'?' : (wchar_t)c;
}

const char *text_find(const char *text, const char *part)
{
    size_t length = strlen(part);
    while (*text && strncasecmp(text, part, length) != 0)
        text++;
    return *text || length == 0 ? text : NULL;
}

bool text_same(const char *a, const char *b)
{
    while (*a && *b) {
        if (towlower((wint_t)decode(&a)) != towlower((wint_t)decode(&b)))
            return false;
    }
    return *a == *b;
}

char *text_trimmed(Pool *pool, const char *text, size_t length)
{
    while (length && isspace((unsigned char)*text)) {
        text++;
        length--;
    }
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return pool_strndup(pool, text, length);
}

Texts text_split(Pool *pool, const char *text, const char *separators)
{
    Texts pieces = {0};
    while (text && *text) {
        size_t length = 0;
        while (text[length] && !strchr(separators, text[length])) {
            const char *closing = text[length] == '`' && strpbrk(separators, ",:")
                                      ? strchr(text + length + 1, '`')
                                      : NULL;
            length = (closing ? (size_t)(closing - text) : length) + 1;
        }
        const char *piece = text_trimmed(pool, text, length);
        if (*piece)
            texts_add(pool, &pieces, piece);
        text += length + (text[length] != '\0');
    }
    return pieces;
}

bool list_holds(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncasecmp(at, item, length) == 0 && (at[length] == ',' || at[length] == '\0'))
            return true;
    }
    return false;
}

const char *text_composed(Pool *pool, const char *text)
{
    const char *end = text;
    while (*end && isascii((unsigned char)*end))
        end++;
    char *composed = *end ? (char *)utf8proc_NFC((const utf8proc_uint8_t *)text) : NULL;
    const char *copy = composed ? pool_strdup(pool, composed) : text;
    free(composed);
    return copy;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text)
        width += wcwidth(text_next(&text));
    return width;
}

const char *text_abridged(Pool *pool, const char *text, int width)
{
    int left = text_width(text);
    if (left <= width)
        return text;
    int tail_width = 2 * width / 5;
    const char *head_end = text, *tail = text;
    for (int used = 0; *tail && left > tail_width;) {
        int cells = wcwidth(text_next(&tail));
        left -= cells;
        used += cells;
        head_end = used < width - tail_width ? tail : head_end;
    }
    return pool_printf(pool, "%.*s…%s", (int)(head_end - text), text, tail);
}

char *text_printable(Pool *pool, const char *text)
{
    char *copy = pool_alloc(pool, strlen(text) + 1, 1);
    for (char *end = copy; *text;) {
        const char *start = text;
        if (text_next(&text) == L'?')
            *end++ = *start == '\n' ? '\n' : '?';
        else
            end = text_put(end, start, text - start);
    }
    return copy;
}

/* Where the first line ends: at a line break, else at the last space that fits. */
static const char *line_end(const char *text, int width)
{
    const char *space = NULL;
    int used = 0;
    for (const char *at = text;;) {
        if (*at == '\0' || *at == '\n')
            return at;
        if (*at == ' ' && at > text)
            space = at;
        const char *before = at;
        used += wcwidth(text_next(&at));
        if (used > width && before > text)
            return space ? space : before;
    }
}

Texts text_wrap(Pool *pool, const char *text, int width)
{
    Texts lines = {0};
    do {
        const char *end = line_end(text, width);
        texts_add(pool, &lines, pool_strndup(pool, text, end - text));
        text = *end == '\n' ? end + 1 : end + strspn(end, " ");
    } while (*text);
    return lines;
}

const char *text_for_shell(Pool *pool, const char *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                "0123456789_-+.,:/=%@";
    if (*text && text[strspn(text, plain)] == '\0')
        return text;
    char *quoted = pool_alloc(pool, 4 * strlen(text) + 3, 1);
    char *end = stpcpy(quoted, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : text_put(end, text, 1);
    *end = '\'';
    return quoted;
}

void texts_add(Pool *pool, Texts *texts, const char *text)
{
    PUSH(pool, texts->items, texts->count) = text;
}

void texts_extend(Pool *pool, Texts *texts, Texts more)
{
    for (size_t i = 0; i < more.count; i++)
        texts_add(pool, texts, more.items[i]);
}

void texts_printf(Pool *pool, Texts *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    texts_add(pool, texts, pool_vprintf(pool, format, arguments));
    va_end(arguments);
}

Texts texts_of(const char *const *array)
{
    Texts texts = {.items = (const char **)array};
    while (array[texts.count])
        texts.count++;
    return texts;
}

char *texts_join(Pool *pool, Texts texts, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < texts.count; i++)
        size += strlen(texts.items[i]) + strlen(separator);
    char *joined = pool_alloc(pool, size, 1);
    char *end = joined;
    for (size_t i = 0; i < texts.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), texts.items[i]);
    return joined;
}

const char *texts_beside(Texts texts, const char *text, int direction)
{
    int at = texts_find(texts, text);
    if (at < 0)
        return texts.items[direction > 0 ? 0 : texts.count - 1];
    return texts.items[(at + texts.count + direction) % texts.count];
}

int texts_find(Texts texts, const char *text)
{
    int found = -1;
    for (size_t i = 0; i < texts.count; i++) {
        if (strcmp(texts.items[i], text) == 0)
            return (int)i;
        if (found < 0 && text_same(texts.items[i], text))
            found = (int)i;
    }
    return found;
}

/* Levenshtein's distance between the first bytes of each, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 63
    };
    size_t row[LONGEST + 1];
    size_t length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (strncasecmp(a + i, b + j - 1, 1) != 0);
            size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[length];
}

const char *texts_nearest(Texts choices, const char *text)
{
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < choices.count; i++) {
        bool abbreviated = *text && strncasecmp(choices.items[i], text, strlen(text)) == 0;
        size_t distance = abbreviated ? 1 : edit_distance(choices.items[i], text);
        if (distance < least) {
            least = distance;
            nearest = choices.items[i];
        }
    }
    return nearest;
}

bool word_is_in(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *next; (next = strchr(++list, ' ')); list = next) {
        if ((size_t)(next - list) == length && strncasecmp(list, word, length) == 0)
            return true;
    }
    return false;
}

bool text_mentions(const char *text, const char *list)
{
    char word[41];
    for (size_t length = 0;; text++) {
        if (isalpha((unsigned char)*text) && length + 1 < sizeof word) {
            word[length++] = *text;
        } else if (*text != '.') { /* as in i.v. */
            word[length] = '\0';
            length = 0;
            if (word_is_in(word, list))
                return true;
        }
        if (!*text)
            return false;
    }
}
