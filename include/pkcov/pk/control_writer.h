/* Any model as a control stream, with the data that it reads. */
#ifndef PKCOV_PK_CONTROL_WRITER_H
#define PKCOV_PK_CONTROL_WRITER_H

#include "pkcov/pk/control.h"

typedef struct {
    const Model *model;
    const Dataset *dataset;
    const PkDesign *design;
    const Control *control; /* that the model was read from, or NULL */
    bool own_data;          /* the data set has just the rows and numbers that its $DATA gives */
    const char *data_name;  /* for $DATA; NULL keeps a stream's own where that serves */
    Units units;
    const char *path; /* that it is written to, or NULL */
} Transcript;

/* A stream that was read keeps its text, with only the changes. NULL if it cannot take those. */
const char *transcript_control(Pool *pool, const Transcript *transcript, Error *error);
const Table *transcript_data(Pool *pool, const Transcript *transcript);
/* The name that its $DATA has for those; NULL if it reads the stream's own. */
const char *transcript_data_name(Pool *pool, const Transcript *transcript);

#endif
