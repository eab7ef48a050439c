/* Which column holds which of NONMEM's data items. */
#include "pkcov/pk/design.h"

#include <string.h>

/* Each item's own name, then what other programs and people call it, the likeliest first. */
static const char *const synonyms[ITEM_COUNT] = {
    [ITEM_TIME] = "TIME,AFRLT,TAFD,TSFD,HOURS,HOUR,HR,T",
    [ITEM_DV] = "DV,CONC,CONCENTRATION,COBS,OBS,OBSERVATION,OUT,CP,Y,AVAL",
    [ITEM_AMT] = "AMT,AMOUNT,DOSE",
    [ITEM_RATE] = "RATE",
    [ITEM_DUR] = "DUR,TINF,DURATION",
    [ITEM_II] = "II,TAU",
    [ITEM_ADDL] = "ADDL",
    [ITEM_SS] = "SS",
    [ITEM_EVID] = "EVID",
    [ITEM_MDV] = "MDV",
    [ITEM_CMT] = "CMT",
    [ITEM_DVID] = "DVID,YTYPE,OUTEQ",
    [ITEM_CENS] = "CENS,BLQ,BQL,BLQFN",
};

static const char *item_name(Pool *pool, Item item)
{
    return pool_strndup(pool, synonyms[item], strcspn(synonyms[item], ","));
}

static bool map_item(Pool *pool, const Dataset *dataset, const char *text, Items *items,
                     Error *error)
{
    Texts names = {0};
    for (Item item = 0; item < ITEM_COUNT; item++)
        texts_add(pool, &names, item_name(pool, item));
    Texts parts = text_split(pool, text, "=");
    int item = parts.count == 2 ? texts_find(names, parts.items[0]) : -1;
    if (item < 0)
        return FAIL_USAGE(error, "--map %s: write ITEM=COLUMN or ITEM=none, with ITEM one of %s",
                          text, texts_join(pool, names, ", "));
    bool ignored = text_same(parts.items[1], "none");
    items->columns[item] = ignored ? NULL : table_find(dataset->records, parts.items[1], error);
    return ignored || items->columns[item] || FAIL_WITHIN(error, "--map %s: ", text);
}

bool items_find(Pool *pool, const Dataset *dataset, Texts mapping, Items *items, Error *error)
{
    *items = (Items){0};
    for (Item item = 0; item < ITEM_COUNT; item++) {
        Texts names = text_split(pool, synonyms[item], ",");
        for (size_t i = 0; i < names.count && !items->columns[item]; i++)
            items->columns[item] = table_find(dataset->records, names.items[i], NULL);
    }
    for (size_t i = 0; i < mapping.count; i++) {
        if (!map_item(pool, dataset, mapping.items[i], items, error))
            return false;
    }
    return true;
}

Texts items_lacking(Pool *pool, const Items *items)
{
    Texts lacking = {0};
    for (Item item = ITEM_TIME; item <= ITEM_AMT; item++) {
        if (!items->columns[item])
            texts_add(pool, &lacking, item_name(pool, item));
    }
    return lacking;
}

bool items_use(const Items *items, const Column *column)
{
    for (Item item = 0; item < ITEM_COUNT; item++) {
        if (items->columns[item] == column)
            return true;
    }
    return false;
}
