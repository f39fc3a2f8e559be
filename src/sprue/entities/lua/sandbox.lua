-- The trusted side of the sandbox. Scripts see only what `environment` lists.
-- `host` answers a script's requests, and `cap` sets the allocator's limit (0 for none).
local host, cap, MOST_STEPS, MOST_SECONDS, MOST_BYTES, MOST_GROWTH = ...

local create, resume, getinfo, sethook = coroutine.create, coroutine.resume, debug.getinfo, debug.sethook
local sort, rep, format, min, time, clock = table.sort, string.rep, string.format, math.min, os.time, os.clock
local pack, unpack = table.pack, table.unpack
local MOST_ARGUMENTS = 8 -- more than any request takes
local MOST_KEYS = 64 -- of a table whose values `check` follows
local STRIDE = 100 -- instructions between two checks of the budget

-- Budgets ----------------------------------------------------------------------------------------

local running, started, steps, ceiling, stopped -- of the call that is running
local second, processor, seconds = 0, nil, 0

-- One instruction can copy megabytes, so time counts too: whichever of the wall's and the processor's is
-- less, so that a busy machine stops no correct script. The slower clock is read once a second.
local function count_time(most)
  local now = time()
  if now ~= second then
    local spent = clock()
    seconds = seconds + min(most, now - second, spent - (processor or spent))
    second, processor = now, spent
  end
  if seconds >= MOST_SECONDS then stopped = "seconds" end
end

local function skip_time() second, processor = time(), nil end

local function hook()
  steps = steps - STRIDE
  if steps < 0 then stopped = "steps" end
  count_time(MOST_SECONDS)
  if stopped then error(stopped, 0) end
end

-- Returns the innermost script and line that is running, or after a tail call the first line of `start`.
-- Scripts are loaded as "@" and their number.
local function place(thread, start)
  for level = 0, 1000 do
    local frame = getinfo(thread, level, "Sl")
    if not frame then break end
    if frame.source:sub(1, 1) == "@" then return frame.source, frame.currentline end
  end
  local defined = getinfo(start, "S")
  return defined.source, defined.linedefined
end

local function used() return collectgarbage("count") * 1024 // 1 end

-- Functions that ran out of memory and kept it. To run them again would starve all the others.
local hoarders = {}

local function identity(f)
  local defined = getinfo(f, "S")
  return defined.source .. ":" .. defined.linedefined
end

-- Returns true and the result, or false, the cause, the message, the script and the line.
-- A coroutine keeps its stack after any error, even for want of memory, and has a hook of its own.
local function run(fresh, f, ...)
  local thread = create(f)
  if next(hoarders) and hoarders[identity(f)] then return false, "memory", "", place(thread, f) end
  if fresh then second, processor, seconds = time(), nil, 0 end
  local outer, outer_started, outer_steps, outer_ceiling, before = running, started, steps, ceiling, used()
  local granted = outer and outer_steps // 2 or MOST_STEPS
  running, started, steps = thread, f, granted
  ceiling = outer_ceiling or math.tointeger(min(before + MOST_GROWTH, MOST_BYTES))
  sethook(thread, hook, "", STRIDE)
  cap(ceiling)
  local ok, result = resume(thread, ...)
  cap(0)
  local cause = stopped or (result == "not enough memory" and "memory") or "error"
  running, started, ceiling, stopped = outer, outer_started, outer_ceiling, nil
  steps = outer and outer_steps - (granted - steps)
  if ok then return true, result end
  local script, line = place(thread, f)
  if cause == "memory" then
    thread = nil
    collectgarbage()
    if used() - before > MOST_GROWTH / 8 then hoarders[identity(f)] = true end
  end
  return false, cause, tostring(result):sub(1, 1000), script, line
end

-- The limit is lifted while Python runs, since lupa cannot survive a failed allocation.
local function answer(ok, result)
  cap(ceiling)
  count_time(1) -- an answer may have had to load a mesh or compile a kernel
  if not ok then error(result, 0) end
  if stopped then error(stopped, 0) end -- scripts that start each other may all be too short for the hook
  return result
end

-- lupa ties each table or function that Python receives to the thread that handed it over, and crashes
-- once that thread is collected. So a request waits here until Python takes it on the main thread.
local waiting

local function ask(...)
  waiting = pack(...)
  cap(0)
  return answer(host())
end

local function take_request()
  local request = waiting
  waiting = nil
  return unpack(request, 1, min(request.n, MOST_ARGUMENTS))
end

-- Values -----------------------------------------------------------------------------------------

-- Constructors only record their arguments. Python checks them, so a fault spoils one declaration.
local constructors = {}
for kind, fields in pairs {
  Vector = { "x", "y", "z" }, Quaternion = { "x", "y", "z", "w" }, Blob = { "bytes" },
  Random = { "low", "high" }, Override = { "value" }, Sum = { "value" }, Average = { "value" },
} do
  local class = { __index = { __kind = kind } }
  function class.__eq(a, b)
    for _, field in ipairs(fields) do
      if a[field] ~= b[field] then return false end
    end
    return a.__kind == b.__kind
  end
  function class.__tostring(value)
    local texts = {}
    for index, field in ipairs(fields) do texts[index] = tostring(value[field]) end
    return kind .. "(" .. table.concat(texts, ", ") .. ")"
  end
  constructors[kind] = function(...)
    local value, given = {}, { ... }
    for index = 1, select("#", ...) do value[fields[index] or index] = given[index] end
    return setmetatable(value, class)
  end
end

-- For each script, the names that it uses for fields, each with the lines on which it calls that name.
local own_fields = {}

-- `requests` maps each name to whether it is reserved. A script that has a field named like one of the others
-- sees that request only on the lines that call it, so that `self.items = self.items or {}` makes a table.
local function class(requests, functions)
  local methods, unreserved = {}, {}
  for request, is_reserved in pairs(requests) do
    (is_reserved and methods or unreserved)[request] = function(self, ...)
      if type(self) ~= "table" or type(self.__handle) ~= "number" then
        error(format("call it with a colon, as in self:%s(...)", request), 0)
      end
      return ask(request, self.__handle, ...)
    end
  end
  for name, f in pairs(functions) do methods[name] = f end
  local function fall_back(_, name)
    if not unreserved[name] then return nil end
    local caller = getinfo(2, "Sl")
    local calling_lines = own_fields[caller.source] and own_fields[caller.source][name]
    if not calling_lines or calling_lines[caller.currentline] then return unreserved[name] end
  end
  return { __index = setmetatable(methods, { __index = fall_back }) }
end

local function proxy(of_class, handle, name)
  return setmetatable({ __handle = handle, name = of_class.__index.name or name }, of_class)
end

-- The standard library, made repeatable and interruptible ----------------------------------------

local RANKS = { number = 1, string = 2, boolean = 3 }

local function precedes(a, b)
  local rank, other = RANKS[type(a)] or 4, RANKS[type(b)] or 4
  if rank ~= other then return rank < other end
  if rank <= 2 then return a < b end
  if rank == 3 then return b and not a end
  return format("%p", a) < format("%p", b)
end

local function sorted_pairs(t)
  local keys, index = {}, 0
  for key in pairs(t) do keys[#keys + 1] = key end
  sort(keys, precedes)
  return function()
    repeat index = index + 1 until keys[index] == nil or t[keys[index]] ~= nil
    return keys[index], t[keys[index]]
  end
end

local function sorted_next(t, after)
  local least
  for key in pairs(t) do
    if (after == nil or precedes(after, key)) and (least == nil or precedes(key, least)) then least = key end
  end
  return least, t[least]
end

-- A few entries can give a table any length, and one call would then shift entries for ever.
local function shifting(shift)
  return function(list, ...)
    if type(list) == "table" and #list > MOST_BYTES // 16 then error("not enough memory", 0) end
    return shift(list, ...)
  end
end

local function less(a, b) return a < b end

local function pick(library, names, more)
  local picked = more or {}
  for name in names:gmatch("%S+") do picked[name] = library[name] end
  return picked
end

local libraries = {
  math = pick(math, [[abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min mininteger
    modf pi rad sin sqrt tan tointeger type ult]], {
    random = function(...) return ask("random", nil, ...) end,
  }),
  string = pick(string, "byte char format len lower pack packsize reverse sub unpack upper", {
    rep = function(text, count, separator)
      if text == "" and (separator or "") == "" then return "" end
      if (tonumber(count) or 0) > MOST_GROWTH then error("not enough memory", 0) end
      return rep(text, count, separator)
    end,
  }),
  table = pick(table, "concat pack unpack", {
    insert = shifting(table.insert),
    remove = shifting(table.remove),
    sort = function(list, order) sort(list, order or less) end,
  }),
  utf8 = pick(utf8, "char codepoint codes len offset"),
}

local function declarer(kind)
  return function(name, early_body)
    local index = ask("declare", nil, kind, name)
    local function define(body) ask("define", nil, index, body) end
    if early_body == nil then return define end
    define(early_body)
  end
end

local globals = pick(_G, "_VERSION assert error ipairs rawequal rawget rawlen select tonumber tostring type", {
  pairs = sorted_pairs,
  next = sorted_next,
  Model = declarer("Model"),
  Object = declarer("Object"),
  print = function(...)
    local texts = pack(...)
    for index = 1, texts.n do texts[index] = tostring(texts[index]) end
    ask("print", nil, table.concat(texts, "\t"):sub(1, 1000))
  end,
})

getmetatable("").__index = libraries.string

local function copy(from, to)
  for key, value in pairs(from) do to[key] = value end
  return to
end

-- Each file has its own globals and its own copies of the libraries, so it cannot disturb another.
local function environment()
  local env = copy(constructors, copy(globals, {}))
  for name, library in pairs(libraries) do env[name] = copy(library, {}) end
  env._G = env
  return env
end

local function compile(text, script, fields)
  own_fields["@" .. script] = fields
  local chunk, message = load(text, "@" .. script, "t", environment())
  return chunk or false, message
end

local function where() return place(running, started) end

-- What `check` asks about functions, without running them ------------------------------------------

local builtins = {}
for name, f in pairs(copy(constructors, copy(globals, {}))) do builtins[f] = name end
for prefix, library in pairs(libraries) do
  for name, f in pairs(library) do builtins[f] = prefix .. "." .. name end
end

-- Returns the script, last line, address and parameters of a script's function, or else its name.
local function definition(f)
  local defined, parameters = getinfo(f, "Su"), {}
  if defined.source:sub(1, 1) ~= "@" then return builtins[f] or "" end
  for index = 1, defined.nparams do parameters[index] = debug.getlocal(f, index) end
  return defined.source, defined.lastlinedefined, format("%p", f), table.concat(parameters, " ")
end

-- Returns what a function's captured variable `name` holds, or the field of it that the other keys lead to.
local function upvalue(f, name, ...)
  for index = 1, getinfo(f, "u").nups do
    local found, value = debug.getupvalue(f, index)
    if found == name then
      for _, key in ipairs { ... } do value = type(value) == "table" and rawget(value, key) end
      return value
    end
  end
end

-- Returns such a value if it is a string or a function, or else whether it is a table.
local function captured(...)
  local value = upvalue(...)
  return (type(value) == "string" or type(value) == "function") and value or type(value) == "table"
end

-- Returns the sorted keys of such a table, or none if it is long or has a key that is no name or integer.
local function captured_keys(...)
  local keys = {}
  for key in pairs(upvalue(...)) do
    if #keys == MOST_KEYS or not (type(key) == "string" or math.type(key) == "integer") then return {} end
    keys[#keys + 1] = key
  end
  sort(keys, precedes)
  return keys
end

return run, take_request, where, skip_time, definition,
  captured, captured_keys, compile, class, proxy, constructors
