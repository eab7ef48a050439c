#ifndef PKCOV_TUI_LAUNCH_H
#define PKCOV_TUI_LAUNCH_H

#include "pkcov/lesson/lesson.h"
#include "pkcov/study/scenario.h"

typedef struct {
    const char *view;
    size_t threads;
    bool ascii, mouse, demo, resume;
    int colours, theme;
} LaunchSettings;

extern const Setting launch_settings[];

/* Its one table lists the views on the tabs' second rows. */
extern const Study views_study;

ViewFinder view_for_lesson;

typedef struct {
    LaunchSettings settings;
    Scenario scenario;  /* its study may be NULL */
    const char *lesson; /* a name or a path, or NULL */
} Launch;

/* Runs the workbench until the user quits or the terminal goes. */
bool workbench_launch(const Launch *launch, Error *error);

#endif
