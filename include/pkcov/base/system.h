/* All that POSIX does not have. configure finds what the system offers, and each has a plain form.
 */
#ifndef PKCOV_BASE_SYSTEM_H
#define PKCOV_BASE_SYSTEM_H

#include <stddef.h>

/* Compiles a function for several widths of vector, and picks at start-up. */
#ifdef HAVE_TARGET_CLONES
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* Lets a loop call the C library's vector form of a function, which it declares only under
 * -ffast-math. */
#ifdef HAVE_VECTOR_MATH
#define HAS_VECTOR_FORM __attribute__((simd("notinbranch")))
#else
#define HAS_VECTOR_FORM
#endif

/* That this process may run on. */
size_t system_cores(void);
/*
 * OpenBLAS starts a thread per core before main, and each burns 100 ms and reserves 136 MB. Nothing
 * set from within the process reaches it in time, so it is shown a single core until this is
 * called.
 */
void system_show_cores(void);
/* The descriptor of a file without a name, in memory if that can be; or -1. */
int system_nameless_file(void);

#endif
