-- Mends send.go as a user would. An error makes Neovim exit with status 1.

local function await(what, done)
  assert(vim.wait(40000, done, 20), 'timed out waiting for ' .. what)
end

local function findings()
  local all = vim.diagnostic.get(0)
  table.sort(all, function(a, b) return a.lnum < b.lnum end)
  return all
end

vim.cmd.edit('send.go')
await('two findings', function() return #findings() == 2 end)

-- This one has an accent before it on its line.
local d = findings()[2]
local marked = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
assert(marked == '&counter{r: from}', marked)
assert(d.source == 'zcvet' and d.code == 'hidden', vim.inspect(d))

vim.fn.search('io.Copy(to')
local at = vim.lsp.util.make_position_params(0, 'utf-16')
local _, hover = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', at, 240000))
assert(hover.result.contents.value:find('io.Copy: user space', 1, true), vim.inspect(hover))

-- The first fix creates the files of package zerocopy, and the second finds them unsaved.
for left = 1, 0, -1 do
  d = findings()[left + 1]
  vim.api.nvim_win_set_cursor(0, { d.lnum + 1, d.col })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  await('a finding to clear before a save', function() return #findings() == left end)
end
vim.cmd.wall()
