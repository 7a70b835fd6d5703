#include "queue/entries.h"

#include "queue/command.h"

yard_entry yard_entries_at(const yard_entries *entries, size_t index)
{
    return yard_reply_entry(entries->list->element[entries->first + index]);
}

void yard_entries_clear(yard_entries *entries)
{
    freeReplyObject(entries->reply);
    *entries = (yard_entries){0};
}

bool yard_entries_from_range(yard_entries *entries, redisReply *reply)
{
    *entries = (yard_entries){reply, reply, reply ? reply->elements : 0, 0};
    return reply != NULL;
}
