#include "queue/entries.h"

#include "queue/command.h"

yard_entry yard_entries_at(const yard_entries *entries, size_t index)
{
    return yard_reply_entry(entries->list->element[index]);
}

void yard_entries_clear(yard_entries *entries)
{
    freeReplyObject(entries->reply);
    *entries = (yard_entries){0};
}

bool yard_entries_from_range(yard_entries *entries, redisReply *reply)
{
    *entries = (yard_entries){reply, reply, reply ? reply->elements : 0};
    return reply != NULL;
}

bool yard_entries_from_read(yard_entries *entries, redisReply *reply)
{
    *entries = (yard_entries){.reply = reply};
    if (reply && reply->elements == 1 && reply->element[0]->elements == 2) {
        entries->list = reply->element[0]->element[1];
        entries->count = entries->list->elements;
    }
    return reply != NULL;
}
