/* A control stream, with its data after a line of %%. One that is read must evaluate and rewrite.
 */
#include "fuzz/fuzz.h"
#include "pkcov/pk/control_writer.h"
#include "pkcov/pk/endpoints.h"

#include <gsl/gsl_errno.h>
#include <string.h>

static void use(Pool *pool, const Control *control, const char *path, Error *error)
{
    Model model = control->model;
    const ControlData *data = control_read_data(pool, control, path, error);
    const Dataset *dataset =
        data ? control_dataset(pool, control, data, &(ReadOptions){0}, error) : NULL;
    dataset =
        dataset ? dataset_refine(pool, dataset, &(ReadOptions){0}, &(Refinement){0}, error) : NULL;
    const Records *records =
        dataset ? control_records(pool, control, data, dataset, &model, error) : NULL;
    if (!records)
        return;
    endpoints_set_habit(pool, records, endpoints_find(pool, records, &model), 0, &model);
    const PkDesign *design = design_new(pool, records, &model, error);
    if (design->event_count < 1000)
        fit_model(pool, &model, design, (FitOptions){.evaluate = true});
    model.values[0] *= 1.01;
    transcript_control(pool, &(Transcript){&model, dataset, design, control, .data_name = "d"},
                       error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Pool *pool = fuzz_start();
    gsl_set_error_handler_off();
    char *text = pool_strndup(pool, (const char *)bytes, size), *rows = strstr(text, "%%\n");
    if (rows)
        *rows = '\0';
    Error error = {0};
    Control *control = (Control *)control_parse(pool, "run.mod", text, &error);
    if (!control && !*error.message)
        abort();
    if (control && rows) {
        control->data_path = fuzz_file("rows", rows + 3, strlen(rows + 3));
        use(pool, control, control->data_path, &error);
    }
    pool_free(pool);
    return 0;
}
