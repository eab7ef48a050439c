#include "pkcov/result/grid.h"

#include <math.h>
#include <string.h>

Grid *grid_new(Pool *pool, const char *headings)
{
    Grid *grid = POOL_NEW(pool, Grid, 1);
    grid->pool = pool;
    grid->frozen = 1;
    Texts names = text_split(pool, headings, ",");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *label = strchr(name + 1, '=');
        grid_add_heading(grid, label ? pool_strndup(pool, name, label - name) : name, NULL)->label =
            label ? label + 1 : NULL;
    }
    return grid;
}

Heading *grid_add_heading(Grid *grid, const char *name, const char *group)
{
    PUSH(grid->pool, grid->headings, grid->width) = (Heading){name, group};
    return &grid->headings[grid->width - 1];
}

void grid_add(Grid *grid, Cell cell)
{
    PUSH(grid->pool, grid->cells, grid->cell_count) = cell;
    grid->rows = grid->cell_count / grid->width;
}

void grid_tag(Grid *grid, const char *key, const char *readout)
{
    while (grid->tag_count < grid->rows)
        PUSH(grid->pool, grid->tags, grid->tag_count) = (Tag){0};
    grid->tags[grid->rows - 1] = (Tag){key, readout};
}

const char *grid_column_name(Pool *pool, const Grid *grid, size_t column)
{
    Heading heading = grid->headings[column];
    return heading.group ? pool_printf(pool, "%s %s", heading.group, heading.name) : heading.name;
}

Grid *grid_labelled(Pool *pool, const Grid *grid)
{
    Grid *copy = pool_copy(pool, grid, 1, sizeof *grid);
    copy->labelled = true;
    copy->headings = pool_copy(pool, grid->headings, grid->width, sizeof *grid->headings);
    for (Heading *heading = copy->headings; heading < copy->headings + copy->width; heading++)
        heading->name = heading->label ? heading->label : heading->name;
    return copy;
}

static Cell plain_cell(const Grid *grid, size_t row, size_t column)
{
    return grid->look_up ? grid->look_up(grid->source, row, column)
                         : grid->cells[row * grid->width + column];
}

Cell grid_cell(const Grid *grid, size_t row, size_t column)
{
    if (!grid->labelled) /* without a copy, which slows a large export */
        return plain_cell(grid, row, column);
    Cell cell = plain_cell(grid, row, column);
    if (cell.label) {
        cell.kind = CELL_TEXT;
        cell.text = cell.label;
    }
    return cell;
}

Tag grid_row_tag(const Grid *grid, size_t row)
{
    return row < grid->tag_count ? grid->tags[row] : (Tag){0};
}

Cell cell_blank(void)
{
    return (Cell){.kind = CELL_BLANK};
}

Cell cell_text(const char *text)
{
    return text ? (Cell){.kind = CELL_TEXT, .text = text} : cell_blank();
}

Cell cell_code(const char *code, const char *label)
{
    return (Cell){.kind = CELL_TEXT, .text = code, .label = label};
}

Cell cell_count(size_t count)
{
    return cell_fixed((double)count, 0);
}

Cell cell_number(double number, int significant_digits)
{
    return (Cell){.kind = CELL_NUMBER, .number = number, .digits = significant_digits};
}

Cell cell_rounded(double number, int decimals)
{
    return (Cell){.kind = CELL_ROUNDED, .number = number, .digits = decimals};
}

Cell cell_fixed(double number, int decimals)
{
    return (Cell){.kind = CELL_FIXED, .number = number, .digits = decimals};
}

Cell cell_spark(const double *heights, int bins)
{
    return (Cell){.kind = CELL_SPARK, .heights = heights, .digits = bins, .ink = INK_ACCENT};
}

Cell cell_inked(Cell cell, Ink ink)
{
    cell.ink = ink;
    return cell;
}

bool cell_is_number(Cell cell)
{
    return cell.kind == CELL_NUMBER || cell.kind == CELL_ROUNDED || cell.kind == CELL_FIXED;
}

const char *cell_format(Cell cell, char buffer[NUMBER_SIZE])
{
    if (!cell_is_number(cell))
        return cell.kind == CELL_TEXT ? cell.text : "";
    if (isnan(cell.number))
        return "-";
    size_t length = cell.kind == CELL_NUMBER ? number_brief(buffer, cell.number, cell.digits)
                                             : number_fixed(buffer, cell.number, cell.digits);
    if (cell.plus && cell.number > 0 && strpbrk(buffer, "123456789")) {
        memmove(buffer + 1, buffer, length + 1);
        buffer[0] = '+';
    }
    return buffer;
}
