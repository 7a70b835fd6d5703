include(library.cmake)

add_subdirectory(engine)
add_subdirectory(client)

install(DIRECTORY include/pathyard DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
