# Where /lib is a link to /usr/lib, CMake may find this file through it, and would then look for /include.
get_filename_component(baton_real_dir "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${baton_real_dir}/batonTargets.cmake")
unset(baton_real_dir)
