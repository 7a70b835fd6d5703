-- Decides, once for all workers, whether edits that workers of level 1 cannot read are accepted; see
-- verdicts.h. The field `decided` of `state` is the last such edit to be decided. Of those up to it,
-- the ones in `refused` were refused and the rest accepted.
-- ARGV from 4 on: each edit's ID, and 1 if this worker would accept it.
-- Returns 1 or 0 for each edit, or nothing if the worker must reload.
local state, edits, refused, workers = unpack(KEYS)
local epoch, may_decide, is_at_level_1 = ARGV[1], ARGV[2] == '1', ARGV[3] == '1'
local FIRST_EDIT = 4
local first, last = ARGV[FIRST_EDIT], ARGV[#ARGV - 1]

local stored = redis.call('HMGET', state, 'epoch', 'checkpoint', 'answered', 'decided', 'raised')
local answered, decided = stored[3] or '0-0', stored[4] or '0-0'
if (stored[1] or '') ~= epoch or is_after(stored[2] or '0-0', first) then
  return {}
end

local is_refused = {}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', refused, string.match(first, '^%d+'),
  string.match(last, '^%d+'))) do
  is_refused[id] = true
end

local must_raise = is_at_level_1 and not is_after(stored[5] or '0-0', first)
local may_accept = not (must_raise and has_worker_of_level_1(workers))
local verdicts = {}
for i = FIRST_EDIT, #ARGV, 2 do
  local id = ARGV[i]
  if is_after(id, decided) then
    is_refused[id] = is_refused[id] or ARGV[i + 1] == '0' or not is_after(id, answered)
      or not may_accept
    if may_decide and is_refused[id] then
      redis.call('ZADD', refused, string.match(id, '^%d+'), id)
    elseif may_decide and must_raise then
      must_raise = false
      redis.call('HSET', state, 'raised',
        redis.call('XADD', edits, '*', 'body', '{"op":"partition.configure","level":2}'))
    end
  end
  verdicts[#verdicts + 1] = is_refused[id] and 0 or 1
end
if may_decide and is_after(last, decided) then
  redis.call('HSET', state, 'decided', last)
end
return verdicts
