#include <stdio.h>

int main(void)
{
    puts("pkcov " PACKAGE_VERSION);
    return 0;
}
