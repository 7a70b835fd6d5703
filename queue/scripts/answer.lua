-- Sends the replies to a run of edits. Every worker applies every edit and offers its reply, so the
-- field `answered` of `state` keeps the last one answered, and only later replies are pushed.
-- An edit that was given up on is added to `skipped`, so that later releases pass over it too.
-- A reply whose remark is 'early' passes a slow edit. The field `early:ID` stands for it until
-- `answered` gets there, and `early` is the last such ID. Workers of level 1 would answer it again,
-- so while one is alive it waits for its turn. `withheld` is the last such ID, and until
-- `answered` gets there later replies wait too, since they may rest on that edit.
-- KEYS: state, workers, skipped. ARGV 3: the worker's epoch. reply_lists.lua describes the rest.
-- Returns 0 if the epoch is out of date.
local state, workers, skipped = KEYS[1], KEYS[2], KEYS[3]
local epoch = ARGV[3]

local stored = redis.call('HMGET', state, 'epoch', 'answered', 'early', 'withheld')
local answered, last_early = stored[2] or '0-0', stored[3] or '0-0'
if stored[1] ~= epoch then
  return 0
end

local withheld = stored[4] or '0-0'
local has_early, may_be_early = is_after(last_early, answered), nil

local function claim_early(id)
  if may_be_early == nil then
    may_be_early = not is_after(withheld, answered) and not has_worker_of_level_1(workers)
  end
  if not may_be_early and is_after(id, withheld) then
    withheld = id
    redis.call('HSET', state, 'withheld', id)
  end
  if not may_be_early or not is_after(id, answered)
    or redis.call('HSET', state, 'early:' .. id, '') == 0 then
    return false
  end
  has_early = true
  if is_after(id, last_early) then
    last_early = id
    redis.call('HSET', state, 'early', id)
  end
  return true
end

local last = nil
for i = FIRST_ENTRY, #ARGV, ENTRY_ARGUMENTS do
  local id, remark, is_owed = ARGV[i], ARGV[i + 3], false
  if remark == 'early' then
    is_owed = claim_early(id)
  elseif last or is_after(id, answered) then
    last = id
    is_owed = not has_early or redis.call('HDEL', state, 'early:' .. id) == 0
    if remark ~= '' then
      redis.call('ZADD', skipped, id_ms(id), id)
    end
  end
  local list = is_owed and list_of(ARGV[i + 1])
  if list and takes_reply(list) then
    queue_reply(list, ARGV[i + 2])
  end
end
push_replies()
if last then
  redis.call('HSET', state, 'answered', last)
end
return 1
