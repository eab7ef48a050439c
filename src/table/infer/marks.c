/* Finds each column's decimal mark. 70,5 shows it; 1,250 does not, and goes by the others. */
#include "table/read/rows.h"

typedef struct {
    size_t points, commas; /* numbers that only this mark explains */
    size_t doubtful_points, doubtful_commas;
} Evidence;

static void weigh(Evidence *evidence, const char *text)
{
    double value;
    bool point = numeral_parse_loosely(text, '.', &value);
    bool comma = numeral_parse_loosely(text, ',', &value);
    evidence->points += point && !comma;
    evidence->commas += comma && !point;
    evidence->doubtful_points += point && comma && strchr(text, '.');
    evidence->doubtful_commas += point && comma && strchr(text, ',');
}

static Evidence weigh_fields(const RowSample *body, size_t first, size_t end)
{
    Evidence evidence = {0};
    for (size_t i = 0; i < body->count; i++) {
        const Row *row = &body->rows[i];
        for (size_t j = first; j < end && j < row->count; j++) {
            if (strpbrk(row->fields[j].text, ".,"))
                weigh(&evidence, row->fields[j].text);
        }
    }
    return evidence;
}

/* Without evidence: semicolons are there to allow decimal commas, and commas rule them out. */
static Mark mark_of(Evidence evidence, Separator separator)
{
    if (evidence.points + evidence.commas > 0)
        return (Mark){evidence.commas > evidence.points ? ',' : '.',
                      !evidence.points || !evidence.commas};
    if (separator == SEPARATOR_SEMICOLON && evidence.doubtful_commas)
        return (Mark){',', true};
    return (Mark){'.', separator == SEPARATOR_COMMA && evidence.doubtful_points};
}

void find_decimal_marks(Sheet *sheet, const RowSample *body, size_t leading, Separator separator)
{
    if (sheet->options->decimal == DECIMAL_AUTO) {
        sheet->mark = mark_of(weigh_fields(body, leading, SIZE_MAX), separator);
        for (size_t i = 0; i < sheet->table.width; i++) {
            Evidence own = weigh_fields(body, i + leading, i + leading + 1);
            sheet->raw[i].mark = own.points + own.commas ? mark_of(own, separator) : sheet->mark;
        }
    }
    sheet_decide(sheet, "decimal", "%s", sheet->mark.sign == ',' ? "comma" : "point");
}
