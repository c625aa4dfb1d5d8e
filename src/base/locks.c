#include "src/base/locks.h"

#include <pthread.h>

static pthread_mutex_t library_locks[TS_SHARED_LIBRARIES] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                                             PTHREAD_MUTEX_INITIALIZER};

void ts_take_turn(ts_shared_library library)
{
    pthread_mutex_lock(&library_locks[library]);
}

bool ts_try_turn(ts_shared_library library)
{
    return pthread_mutex_trylock(&library_locks[library]) == 0;
}

void ts_end_turn(ts_shared_library library)
{
    pthread_mutex_unlock(&library_locks[library]);
}
