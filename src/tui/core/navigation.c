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
    bench_rerun(bench);
}

void bench_show(Workbench *bench, const char *view)
{
    Page *page = bench_page(bench, view);
    if (page)
        bench_show_page(bench, page);
}

void bench_show_tab(Workbench *bench, const Tab *tab)
{
    Page *latest = NULL;
    for (Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        if (page->tab == tab && (!latest || page->visited > latest->visited))
            latest = page;
    }
    if (latest && latest != bench->page)
        bench_show_page(bench, latest);
}
