#include "pkcov/render/picture.h"

bool picture_check_path(const char *path, Error *error)
{
    return FAIL(error, "cannot write %s: this build draws figures as text only", path);
}

bool picture_write(FILE *stream, const char *path, const Picture *picture, Error *error)
{
    (void)stream;
    (void)picture;
    return picture_check_path(path, error);
}
