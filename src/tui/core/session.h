/* The last state of the workbench, as a scenario under XDG_STATE_HOME. */
#ifndef PKCOV_TUI_CORE_SESSION_H
#define PKCOV_TUI_CORE_SESSION_H

#include "tui/core/workbench.h"

bool session_write(Workbench *bench, Error *error);
/* Puts it under what `scenario` holds already. */
bool session_read(Pool *pool, Scenario *scenario, Error *error);

#endif
