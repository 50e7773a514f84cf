# Loaded last. From here on a wrapped name means the wrapper in this package's own code too; write
# base::name() where the arguments are known to be plain.
local(for (name in names(wrappers)) {
  assign(name, do.call(make_wrapper, list(name, wrappers[[name]], topenv())), envir = topenv())
})
