find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

Python_add_library(baton_python MODULE WITH_SOABI
  native/job.cpp native/log.cpp native/mailbox.cpp native/module.cpp native/oversight.cpp
  native/session.cpp)
target_link_libraries(baton_python PRIVATE baton_client_static baton_client_core baton_net pybind11::headers)
set_target_properties(baton_python PROPERTIES OUTPUT_NAME _native)
baton_make_shareable(baton_python)
# So that it cannot be mixed up with a libbaton that another module has loaded.
target_link_options(baton_python PRIVATE LINKER:--exclude-libs,ALL)
