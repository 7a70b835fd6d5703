-- Marks an edit as skipped. The new epoch makes every worker reload, so none keeps its effect.
local state, edits, skipped = KEYS[1], KEYS[2], KEYS[3]
local id, new_epoch = ARGV[1], ARGV[2]

if not is_after(id, redis.call('HGET', state, 'answered') or '0-0')
  or redis.call('HGET', state, 'early:' .. id) then
  return redis.error_reply('that edit has been answered, so its outcome stands')
end
if not redis.call('XRANGE', edits, id, id)[1] then
  return redis.error_reply('there is no edit with that ID')
end
redis.call('ZADD', skipped, id_ms(id), id)
redis.call('HSET', state, 'epoch', new_epoch)
return 1
