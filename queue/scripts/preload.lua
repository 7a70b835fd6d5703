-- Adds the edit that creates a configured world, unless one was added that the caller has not seen.
local state, edits = KEYS[1], KEYS[2]
local mark, seen, body, data = 'preload:' .. ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local earlier = redis.call('HGET', state, mark)
if earlier and is_after(earlier, seen) then
  return 0
end
redis.call('HSET', state, mark, redis.call('XADD', edits, '*', 'body', body, 'data', data))
return 1
