#include "pkcov/base/text.h"
#include "pkcov/table/meaning.h"

Sex sex_of_word(const char *word)
{
    return word_is_in(word, " F female woman women girl ") ? SEX_FEMALE
           : word_is_in(word, " M male man men boy ")      ? SEX_MALE
                                                           : SEX_EITHER;
}
