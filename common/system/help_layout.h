#pragma once

#include <CLI/CLI.hpp>

namespace baton {

// Newer versions of CLI11 would run the columns of the examples together.
inline void keep_help_as_written([[maybe_unused]] CLI::App& app) {
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  app.get_formatter()->enable_description_formatting(false);
  app.get_formatter()->enable_footer_formatting(false);
#endif
}

}  // namespace baton
