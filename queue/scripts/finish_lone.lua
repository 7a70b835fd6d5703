-- Goes before finish.lua, and does its work in the commonest case: one job, whose reply is small and
-- whose client has read all the others. Lua makes a script's functions anew for each call, so this
-- costs Redis much less. The keys and arguments are finish.lua's, and the record is unread.lua's.
if #ARGV == 10 and ARGV[6] == '0' and ARGV[8] == '1' and ARGV[10] == '' then
  local stream, list, unread, id, reply = KEYS[2], KEYS[4], KEYS[5], ARGV[7], ARGV[9]
  local bytes = #reply + REPLY_OVERHEAD
  if bytes <= LARGE_PUSH_BYTES and #reply <= tonumber(ARGV[2]) and redis.pcall('LLEN', list) == 0 then
    if not redis.call('XPENDING', stream, GROUP, id, id, '1', ARGV[3])[1] then
      return 0
    end
    redis.call('RPUSH', list, reply)
    redis.call('PEXPIRE', list, ARGV[1])
    redis.call('HSET', unread, string.sub(list, #unread + 1), string.format('%d 1', bytes))
    redis.call('XACK', stream, GROUP, id)
    redis.call('XDEL', stream, id)
    return 1
  end
end

