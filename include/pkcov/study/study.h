/* A study is one command: its settings, its computation, and the tables and figures it offers. */
#ifndef PKCOV_STUDY_STUDY_H
#define PKCOV_STUDY_STUDY_H

#include "pkcov/base/options.h"
#include "pkcov/base/team.h"
#include "pkcov/result/result.h"

typedef struct Job Job;

typedef struct {
    const char *name; /* NULL ends a list */
    /* Offered by --table; the first is the default for CSV. Prose is then written verbatim. */
    bool is_table;
    /* Must cope with any state passed to job_progress, and must not change it. */
    void (*build)(const void *state, Figure *figure);
    const char *help;
    size_t needs;          /* the study's optional stages that it reads, a bit for each */
    const char *extension; /* of its file, if it is one for a program and has no other form */
} Output;

typedef struct {
    const char *name;
    const char *summary;
    const SettingGroup *groups;
    size_t settings_size;
    bool needs_data;     /* DATA must be named on the command line */
    bool csv_by_default; /* rather than text */
    const Output *outputs;
    const char *report; /* the outputs printed as text by default, as "a,b" */
    const char *figure; /* the default for --plot */
    /* Sets `*state`, in the job's pool. After a cancellation its outcome is ignored. */
    bool (*run)(Job *job, const void *settings, const void **state, Error *error);
    /* Adds the headline, notes and hints. Optional. */
    void (*summarise)(const void *state, Result *result);
} Study;

/* Every study, in the order of the help, and then NULL. A study gets them from its job. */
extern const Study *const all_studies[];
const Study *study_at(size_t index);
/* A NULL `error` asks for no message. */
const Study *study_find(const char *name, Error *error);
const Study *study_among(const Study *const *studies, const char *name, Error *error);
const Output *study_output(const Study *study, const char *name, Error *error);

/* The table of one setting, `seed`, which fills a size_t. */
extern const Setting seed_settings[];

/* What a running study may ask of its job. */

/* Outlives every result of the job. */
Pool *job_pool(Job *job);
Team *job_team(Job *job);
const Options *job_options(const Job *job);
const Study *const *job_studies(const Job *job);
/* Whether an output that was asked for needs one of these optional stages. */
bool job_needs(const Job *job, unsigned stages);
/* Reported with every result. `source` names the data set; the note is copied. */
void job_set_source(Job *job, const char *source);
void job_note(Job *job, const char *format, ...) PRINTF_LIKE(2, 3);
void job_notes(Job *job, Texts notes);
/* Declares a file that the job reads, which no export may then replace. */
bool job_reads(Job *job, const char *path, Error *error);

/*
 * Reports progress, from `run` or from a merge. When a new picture is due, this builds a
 * provisional result from `state`; with a NULL state it reports the count alone.
 */
void job_progress(Job *job, const void *state, size_t done, size_t total, const char *unit);
/* The same for a first answer that is worth seeing at once, before the first of `total` units. */
void job_show(Job *job, const void *state, size_t total, const char *unit);

/*
 * A table too large to hold is written in parts. If job_streams is true of an output, turn its rows
 * into text with job_format, on any thread, and pass that to job_write_text in order. Its `build`
 * is then not called.
 */
bool job_streams(const Job *job, const char *output);
const char *job_format(const Job *job, Pool *pool, const Grid *rows, bool first);
bool job_write_text(Job *job, const char *text, Error *error);

/*
 * The workbench reruns a study at every key, so a costly step is a stage, whose value is remembered
 * between jobs. It names whole tables, so that a setting which is added later counts by itself.
 */
typedef struct {
    SettingGroup groups[6];
    const char *ignores; /* the settings among them that it does not read, as "a,b" */
} Stage;

/* What a value depends on, besides the stage's settings. */
typedef struct {
    const void *inputs[3];  /* the values of earlier stages, or NULL */
    Texts details[3];       /* what the run has worked out, such as the columns needed */
    const char *variant;    /* the values of different variants are kept side by side */
    const Options *options; /* if they are not the job's */
} Basis;

typedef struct {
    const void *value; /* NULL if it has to be made */
    Pool *pool; /* to make it in. It may point into its inputs, but not into the job's pool */
    const Stage *stage;
    const Options *options;
    const char *variant, *key;
} Memo;

/* Call these from `run` only. */
Memo job_recall(Job *job, const Stage *stage, Basis basis);
/* Fills the struct of the stage's groups, for making the value. What it ignores has its default. */
void memo_settings(const Memo *memo, void *settings);
/* Returns `value`. One that is NULL, or was cut short by a cancellation, is not remembered. */
const void *job_remember(Job *job, Memo memo, const void *value);

#endif
