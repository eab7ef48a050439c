/* Text and figures on A4 pages, as PDF. */
#ifndef PKCOV_RENDER_DOCUMENT_H
#define PKCOV_RENDER_DOCUMENT_H

#include "pkcov/result/figure.h"

#include <stdio.h>

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_STRONG,
    BLOCK_ITEM,   /* indented */
    BLOCK_REMARK, /* small, under an item */
    BLOCK_RULE,   /* a line to write on, after its text if it has any */
    BLOCK_FIGURE,
} BlockKind;

typedef struct {
    BlockKind kind;
    const char *text;
    const Figure *figure;
} Block;

typedef struct {
    Block *blocks;
    size_t count;
    const char *credit; /* at the foot of each page */
} Document;

/* `path` is for messages. */
bool document_write(FILE *stream, const char *path, const Document *document, Error *error);

#endif
