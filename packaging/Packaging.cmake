# Two Debian packages: `neartie`, which needs no Qt, and `neartie-gui`.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(id io.github.neartie.Neartie)

install(TARGETS neartie neartie-lab COMPONENT headless)
install(TARGETS neartie-agent neartie-guardian neartie-tracer DESTINATION libexec/neartie COMPONENT headless)
if(TARGET neartie-invariant)
  install(TARGETS neartie-invariant DESTINATION libexec/neartie COMPONENT headless)
endif()
install(DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/neartie-tracer-python DESTINATION libexec/neartie COMPONENT headless
        PATTERN __pycache__ EXCLUDE)
install(FILES ${here}/neartie.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT headless)
install(FILES ${here}/neartie.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME neartie
        COMPONENT headless)
install(DIRECTORY docs resources/studies DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/neartie COMPONENT headless)
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/neartie COMPONENT headless)

if(NEARTIE_GUI)
  install(TARGETS neartie-gui COMPONENT gui)
  install(FILES ${here}/${id}.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT gui)
  install(FILES ${here}/${id}.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT gui)
  install(FILES ${here}/${id}.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT gui)
  install(FILES resources/icons/neartie.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps
          RENAME ${id}.svg COMPONENT gui)
  install(FILES ${here}/neartie-gui.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT gui)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Neartie project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find out why an LLM server does not repeat its answers")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_HEADLESS_PACKAGE_NAME neartie)
set(CPACK_DEBIAN_HEADLESS_PACKAGE_SUGGESTS "openssh-client, slurm-client")
set(CPACK_DEBIAN_HEADLESS_DESCRIPTION "The command line, and the lab server behind the demo.")
set(CPACK_DEBIAN_GUI_PACKAGE_NAME neartie-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The window, which also draws the figures of reports.")
# Qt loads these as plugins, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "neartie (= ${PROJECT_VERSION}), qt6-qpa-plugins, libqt6svg6, fonts-dejavu-core")
include(CPack)
