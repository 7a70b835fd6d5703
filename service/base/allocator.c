#include "service/base/allocator.h"

#include <errno.h>
#include <hiredis/hiredis.h>
#include <jansson.h>
#include <malloc.h>
#include <string.h>

#include "service/base/cpus.h"
#include "workers/protocol/json_arena.h"
#include "workers/runtime/memory/charges.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);
void *__wrap_reallocarray(void *block, size_t count, size_t size);
char *__wrap_strdup(const char *text);
char *__wrap_strndup(const char *text, size_t most);
void __wrap_free(void *block);
int __real_redisReaderGetReply(redisReader *reader, void **reply);
int __wrap_redisReaderGetReply(redisReader *reader, void **reply);
void __real_freeReplyObject(void *reply);
void __wrap_freeReplyObject(void *reply);

enum { PLAIN = 0, ZEROED = 1, NEVER_REFUSED = 2 };

/* `old` is a block to resize, or NULL. */
static inline void *allocate(void *old, size_t size, int how)
{
    enum { ROUNDING = 24 }; /* the most that malloc adds to a small block */
    bool may_refuse = !(how & NEVER_REFUSED);
    size_t had = old ? malloc_usable_size(old) : 0;
    size_t charged = size > had ? size - had : 0;
    charged += charged < SIZE_MAX - ROUNDING ? ROUNDING : 0;
    if (!yard_charge(charged, may_refuse)) {
        errno = ENOMEM;
        return NULL;
    }
    void *block;
    unsigned attempt = 0;
    do {
        if (old)
            block = __real_realloc(old, size ? size : 1);
        else
            block = how & ZEROED ? __real_calloc(1, size) : __real_malloc(size);
    } while (!block && yard_charge_recover(size, may_refuse, attempt++));
    size_t has = block ? malloc_usable_size(block) : had;
    if (has > had + charged)
        yard_charge(has - had - charged, false);
    else
        yard_refund(had + charged - has);
    return block;
}

static size_t product(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

static char *copy_text(const char *text, size_t length)
{
    char *copy = allocate(NULL, length + 1, PLAIN);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

void *__wrap_malloc(size_t size)
{
    return allocate(NULL, size, PLAIN);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocate(NULL, product(count, size), ZEROED);
}

void *__wrap_realloc(void *block, size_t size)
{
    return allocate(block, size, PLAIN);
}

void *__wrap_reallocarray(void *block, size_t count, size_t size)
{
    return allocate(block, product(count, size), PLAIN);
}

char *__wrap_strdup(const char *text)
{
    return copy_text(text, strlen(text));
}

char *__wrap_strndup(const char *text, size_t most)
{
    return copy_text(text, strnlen(text, most));
}

void __wrap_free(void *block)
{
    if (!block)
        return;
    size_t size = malloc_usable_size(block);
    __real_free(block);
    yard_refund(size);
}

/* Jansson's lexer does not check the growth of its token buffer, whose sizes are powers of two. It
 * does check the value that it allocates next. */
static void *malloc_for_json(size_t size)
{
    void *block = yard_json_arena_take(size);
    return block ? block : allocate(NULL, size, size & (size - 1) ? PLAIN : NEVER_REFUSED);
}

static void free_for_json(void *block)
{
    if (!yard_json_arena_has(block))
        __wrap_free(block);
}

void yard_allocator_install(void)
{
    json_set_alloc_funcs(malloc_for_json, free_for_json);
}

/* hiredis has no hooks before 1.0, so its replies are counted whole, once they have been read. */
static size_t size_of(const redisReply *reply)
{
    if (!reply) /* a part that was taken out of its reply is freed by itself */
        return 0;
    size_t size = sizeof *reply + reply->len + reply->elements * sizeof(void *);
    for (size_t i = 0; i < reply->elements; i++)
        size += size_of(reply->element[i]);
    return size;
}

int __wrap_redisReaderGetReply(redisReader *reader, void **reply)
{
    int status = __real_redisReaderGetReply(reader, reply);
    if (status == REDIS_OK && *reply)
        yard_charge(size_of(*reply), false);
    return status;
}

void __wrap_freeReplyObject(void *reply)
{
    size_t size = size_of(reply);
    __real_freeReplyObject(reply);
    yard_refund(size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* By default glibc hands each large buffer back to the kernel, and faulting a field's worth of
 * memory in again takes longer than computing the field. But trimming cannot release what it keeps
 * at the top of each arena, so all of that together gets an eighth of the limit. */
void yard_allocator_tune(uint64_t limit_bytes)
{
#ifdef __GLIBC__
    enum { MIN_ARENAS = 8, MIN_KEPT = 256 << 10, MAX_KEPT = 64 << 20 };
    unsigned arenas = 2 * yard_usable_cpus();
    arenas = arenas > MIN_ARENAS ? arenas : MIN_ARENAS;
    /* Each arena but the first reserves 64 MiB of addresses at a time. */
    uint64_t addresses = yard_address_space_limit();
    if (addresses != 0 && (addresses >> 30) < arenas)
        arenas = 1 + (unsigned)(addresses >> 30);
    uint64_t kept = limit_bytes / 8 / arenas;
    kept = kept > MIN_KEPT ? kept : MIN_KEPT;
    kept = kept < MAX_KEPT ? kept : MAX_KEPT;
    mallopt(M_ARENA_MAX, (int)arenas);
    mallopt(M_MMAP_THRESHOLD, (int)kept / 2);
    mallopt(M_TRIM_THRESHOLD, (int)kept);
#else
    (void)limit_bytes;
#endif
}
