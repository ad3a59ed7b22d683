add_library(baton_common STATIC text.cpp time.cpp)
target_link_libraries(baton_common PUBLIC fmt::fmt)
