#include "tui/workbench.h"

#include "pkcov/study/studies.h"

extern const Tab data_tab, generate_tab, select_tab, pk_tab, lessons_tab;

#if !__has_include("tui/tab_data.c")
const Tab data_tab = {
    "Data",
    (const View[]){{.name = "data", .study = &describe_study, .small = {{"columns"}}}, {0}}};
#endif
#if !__has_include("tui/tab_generate.c")
const Tab generate_tab = {"Generate", (const View[]){{.name = "generate"}, {0}}};
#endif
#if !__has_include("tui/tab_select.c")
const Tab select_tab = {"Select", (const View[]){{.name = "select"}, {0}}};
#endif
#if !__has_include("tui/tab_pk.c")
const Tab pk_tab = {"PK", (const View[]){{.name = "pk"}, {0}}};
#endif

static const Tab *const tabs[] = {&data_tab, &generate_tab, &select_tab, &pk_tab};

const Tab *tab_at(size_t index)
{
    return index < COUNT_OF(tabs) ? tabs[index] : NULL;
}
