#include "workers/runtime/memory/charges.h"

#include <pthread.h>

#include "workers/runtime/memory/account.h"
#include "workers/runtime/memory/usage.h"

enum { BATCH = 32 << 10 };

/* No machine has this much, and sums of it cannot overflow. */
#define MAX_BLOCK ((size_t)1 << 48)

static _Thread_local struct {
    yard_account *account;
    int64_t credit; /* counted and charged, but not allocated */
    bool settles_at_exit;
} self;

static pthread_key_t exit_key;
static bool has_exit_key;

static void return_credit(int64_t bytes)
{
    self.credit -= bytes;
    if (self.account)
        self.account->bytes -= bytes;
}

yard_account *yard_account_charge(yard_account *account)
{
    yard_account *before = self.account;
    if (self.credit != 0) {
        yard_usage_cancel(self.credit);
        return_credit(self.credit);
    }
    self.account = account;
    return before;
}

static void settle(void *unused)
{
    (void)unused;
    self.settles_at_exit = false;
    yard_account_charge(NULL);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, settle) == 0;
}

/* Threads come and go with the load, and the credit of each would stay counted for good. */
static __attribute__((noinline)) void settle_at_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    self.settles_at_exit = has_exit_key && pthread_setspecific(exit_key, &self) == 0;
}

static void add_credit(int64_t bytes)
{
    if (!self.settles_at_exit)
        settle_at_exit();
    self.credit += bytes;
}

static __attribute__((noinline)) bool draw_credit(size_t bytes, bool may_refuse)
{
    if (bytes > MAX_BLOCK)
        return false;
    int64_t drawn = (int64_t)bytes + BATCH;
    if (!yard_account_take(may_refuse ? self.account : NULL, drawn))
        return false;
    if (self.account && !may_refuse)
        self.account->bytes += drawn;
    add_credit(BATCH);
    return true;
}

bool yard_charge(size_t bytes, bool may_refuse)
{
    if (bytes > (size_t)self.credit)
        return draw_credit(bytes, may_refuse);
    self.credit -= (int64_t)bytes;
    return true;
}

void yard_refund(size_t bytes)
{
    add_credit((int64_t)bytes);
    if (self.credit > 2 * (int64_t)BATCH) {
        yard_usage_add(BATCH - self.credit);
        return_credit(self.credit - BATCH);
    }
}

bool yard_charge_recover(size_t bytes, bool may_refuse, unsigned attempt)
{
    return yard_account_recover(may_refuse ? self.account : NULL, (int64_t)bytes, attempt);
}
