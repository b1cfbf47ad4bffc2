# What `make install` and the Debian package put in place.
include(GNUInstallDirs)

install(TARGETS truprof)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Installs what `truprof generate KIND` prints as FOLDER/NAME.
function(install_generated kind folder name)
  set(file ${PROJECT_BINARY_DIR}/generated/truprof.${kind})
  add_custom_command(OUTPUT ${file} COMMAND truprof generate ${kind} > ${file} DEPENDS truprof)
  add_custom_target(generate-${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 truprof.1)
  install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions truprof)
  install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _truprof)
  install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d truprof.fish)
endif()
