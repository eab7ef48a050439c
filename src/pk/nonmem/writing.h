/* What writing a control stream and rewriting one share. */
#ifndef PKCOV_PK_NONMEM_WRITING_H
#define PKCOV_PK_NONMEM_WRITING_H

#include "pkcov/pk/control_writer.h"

typedef struct {
    TextSpan span;
    const char *text;
} TextEdit;

typedef struct {
    Pool *pool;
    TextEdit *items;
    size_t count;
} TextEdits;

/* Edits must not overlap. Those at one place keep their order. */
void edits_add(TextEdits *edits, size_t start, size_t end, const char *text);
const char *edits_apply(const TextEdits *edits, const char *text);

/* With as many digits as keep the OFV. */
const char *value_text(Pool *pool, double value);
/* NONMEM takes no initial value at a bound or at 0, unless it is fixed. */
double theta_inside(double value, double low, double high);
const char *theta_text(Pool *pool, double value, double low, double high, bool fixed);
/* Quoted if it needs to be. */
const char *file_word(Pool *pool, const char *name);
const char *data_record(Pool *pool, const char *name);
/* One that `follows` another undoes that one's options. */
const char *estimation_record(Pool *pool, Approximation method, bool follows);

/* The items that carry a model's effects. */
typedef struct {
    const char *labels[MAX_EFFECTS]; /* by effect */
    Table added;                     /* those that the stream lacks, by the data set's rows */
} EffectItems;

EffectItems effect_items(Pool *pool, const Transcript *transcript);
/* Puts each effect into `code`, after its typical value, and returns the $THETA records. The text
 * begins on line 1, and has `thetas` so far. */
const char *effects_write(TextEdits *edits, const char *code, const Transcript *transcript,
                          const Program *program, size_t thetas);

/* rewrite.c */
const char *rewrite_control(Pool *pool, const Transcript *transcript, Error *error);
Table *rewrite_data(Pool *pool, const Transcript *transcript);

#endif
