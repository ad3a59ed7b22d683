add_library(baton_node MODULE native/addon.cpp native/link.cpp)
target_include_directories(baton_node SYSTEM PRIVATE ${BATON_NODE_INCLUDE_DIR})
target_compile_definitions(baton_node PRIVATE NAPI_VERSION=8)
target_link_libraries(baton_node PRIVATE baton_c)
set_target_properties(baton_node PROPERTIES PREFIX "" OUTPUT_NAME baton SUFFIX .node)
baton_make_shareable(baton_node)
# The library's threads may outlast a worker, so it is never unloaded. Nor can it be mixed up with a libbaton.
target_link_options(baton_node PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
