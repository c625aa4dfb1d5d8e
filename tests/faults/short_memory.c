/* A library for LD_PRELOAD under which one rank's CPU back end, which takes its arrays from aligned_alloc, runs out.
 *
 *   SHORT_RANK   that rank
 *   SHORT_AFTER  how many of its calls succeed */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

__attribute__((visibility("default"))) void *aligned_alloc(size_t alignment, size_t size)
{
    static atomic_long calls;
    const long rank = number_in(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    if (rank == number_in("SHORT_RANK") && calls++ >= number_in("SHORT_AFTER"))
        return NULL;
    return ((__typeof__(&aligned_alloc))dlsym(RTLD_NEXT, "aligned_alloc"))(alignment, size);
}
