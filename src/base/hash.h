#ifndef TS_BASE_HASH_H
#define TS_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#define TS_EMPTY_HASH 0xcbf29ce484222325

/* Adds n bytes to a hash. FNV-1a, but eight bytes at a time. */
static inline uint64_t ts_hash_bytes(uint64_t hash, const void *bytes, size_t n)
{
    const char *next = bytes;
    for (uint64_t word; n >= sizeof word; n -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * 0x100000001b3;
    }
    for (size_t i = 0; i < n; i++)
        hash = (hash ^ (unsigned char)next[i]) * 0x100000001b3;
    return hash;
}

#endif
