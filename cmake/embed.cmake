# usage: cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake
# Writes a C file that holds the files of FOLDER, as src/formats/page/assets.h declares them.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.html ${FOLDER}/*.css ${FOLDER}/*.js)
set(rows "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} text)
  # A module in a data: URL has no neighbours, so the page's import map names each one.
  string(REPLACE " from './" " from 'viewer/" text "${text}")
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND rows "\t{\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT}
  "#include \"formats/page/assets.h\"\n\nconst struct asset viewer_assets[] = {\n${rows}\t{0},\n};\n")
