# cmake -DNM=nm -DCLIENT=libtessera_cli.a -DVERSION=1.2.3 -DOUTPUT=FILE -P exports.cmake
# Writes the library's version script. It exports tessera.h, and what else the program calls; the rest is hidden.
cmake_minimum_required(VERSION 3.22)

foreach(kind undefined defined)
  execute_process(COMMAND ${NM} --extern-only --${kind}-only ${CLIENT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " ts_[A-Za-z0-9_]+" ${kind} "${symbols}")
endforeach()
list(REMOVE_DUPLICATES undefined)
list(REMOVE_ITEM undefined ${defined})
list(JOIN undefined ";\n   " private)

# The private names carry the full version, so a program refuses to start with the library of another release.
file(WRITE ${OUTPUT} "TESSERA_0 {\n  global: tessera_*;\n  local: *;\n};\n"
                     "TESSERA_PRIVATE_${VERSION} {\n  global:\n   ${private};\n};\n")
