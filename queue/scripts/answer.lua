-- Sends the replies to a run of edits. Every worker applies every edit and offers its reply, so the
-- field `answered` of `state` keeps the last one answered, and only later replies are pushed.
-- An edit that was given up on is added to `skipped`, so that later releases pass over it too.
-- KEYS: state, edits, skipped. ARGV 3 to 5: the worker's epoch, and the first and last edit's ID.
-- reply_lists.lua describes the rest. Returns 0 if the epoch is out of date or no edit was new.
local state, skipped = KEYS[1], KEYS[3]
local epoch, last = ARGV[3], ARGV[5]

local stored = redis.call('HMGET', state, 'epoch', 'answered')
local answered = stored[2] or '0-0'
if stored[1] ~= epoch or not is_after(last, answered) then
  return 0
end

local is_new = false
for i = FIRST_ENTRY, #ARGV, ENTRY_ARGUMENTS do
  is_new = is_new or is_after(ARGV[i], answered)
  if is_new then
    local list = list_of(ARGV[i + 1])
    if list and takes_reply(list) then
      queue_reply(list, ARGV[i + 2])
    end
    if ARGV[i + 3] ~= '' then
      redis.call('ZADD', skipped, id_ms(ARGV[i]), ARGV[i])
    end
  end
end
push_replies()
redis.call('HSET', state, 'answered', last)
return 1
