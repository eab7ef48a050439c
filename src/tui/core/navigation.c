/* Going to a view or a tab. */
#include "tui/lesson/course.h"

void bench_show_page(Workbench *bench, Page *page)
{
    if (page != bench->page)
        course_suspend(bench);
    bench->page = page;
    page->visited = ++bench->visits;
    course_resume(bench);
    bench->all_knobs = bench->one_facet = bench->flipped = false;
    if (page->view->preset.says && !*bench_get(bench, page->view->preset.setting) &&
        !(bench->watched.pool && *bench->watched.path))
        bench_say(bench, "%s", page->view->preset.says);
    bench_rerun(bench);
}

void bench_show(Workbench *bench, const char *view)
{
    Page *page = bench_page(bench, view);
    if (page)
        bench_show_page(bench, page);
}

static void show_latest(Workbench *bench, const Tab *tab, const Page *titled)
{
    Page *latest = NULL;
    for (Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        if (page->tab == tab && (!titled || pages_share_title(page, titled)) &&
            (!latest || page->visited > latest->visited))
            latest = page;
    }
    if (latest && latest != bench->page)
        bench_show_page(bench, latest);
}

void bench_show_tab(Workbench *bench, const Tab *tab)
{
    show_latest(bench, tab, NULL);
}

void bench_show_title(Workbench *bench, const Page *page)
{
    show_latest(bench, page->tab, page);
}
