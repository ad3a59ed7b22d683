// Options that come as named text, from the C API and from the gateway.
#pragma once

#include <baton/options.h>

namespace baton::detail {

// Each function throws ErrorCode::invalid_argument, with the name of the option that is wrong.
class NamedOptions {
 public:
  // Both must outlive this object.
  void add(std::string_view name, std::string_view value) { given_.push_back({name, value}); }

  // These take an option. If it was given several times, the last one counts.
  std::optional<std::string> text(std::string_view name);
  std::string required(std::string_view name);
  std::vector<std::string> texts(std::string_view name);
  std::optional<TimeSpan> span(std::string_view name);
  std::optional<Rate> rate(std::string_view name);
  bool flag(std::string_view name);
  template <class Number>
  std::optional<Number> number(std::string_view name);

  // A misspelt option must not be ignored, since that could change what a lock promises.
  void require_all_taken() const;

 private:
  struct Given {
    std::string_view name;
    std::string_view value;
    bool is_taken = false;
  };

  template <class Parse>
  auto parsed(std::string_view name, const Parse& parse) -> std::optional<decltype(parse(name))>;

  std::vector<Given> given_;
};

// These take the options that have the names of the struct's fields.
ClientOptions client_options_in(NamedOptions& given);
Definition definition_in(NamedOptions& given);
// Nothing re-enters unless it names an owner.
AcquireOptions acquire_options_in(NamedOptions& given);

}  // namespace baton::detail
