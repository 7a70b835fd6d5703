#include "workers/runtime/memory/charges.h"

#include "workers/runtime/memory/account.h"
#include "workers/runtime/memory/usage.h"

enum { BATCH = 32 << 10 };

/* No machine has this much, and sums of it cannot overflow. */
#define MAX_BLOCK ((size_t)1 << 48)

static _Thread_local struct {
    yard_account *account;
    int64_t credit; /* counted and charged, but not allocated */
} self;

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

static __attribute__((noinline)) bool draw_credit(size_t bytes, bool may_refuse)
{
    if (bytes > MAX_BLOCK)
        return false;
    int64_t drawn = (int64_t)bytes + BATCH;
    if (!yard_account_take(may_refuse ? self.account : NULL, drawn))
        return false;
    if (self.account && !may_refuse)
        self.account->bytes += drawn;
    self.credit += BATCH;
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
    self.credit += (int64_t)bytes;
    if (self.credit > 2 * (int64_t)BATCH) {
        yard_usage_add(BATCH - self.credit);
        return_credit(self.credit - BATCH);
    }
}

bool yard_charge_recover(size_t bytes, bool may_refuse, unsigned attempt)
{
    return yard_account_recover(may_refuse ? self.account : NULL, (int64_t)bytes, attempt);
}
