// Between JavaScript's values and the C API's. Only the package's own code calls the addon, so it trusts the
// types.
#pragma once

#include <baton/c.h>
#include <node_api.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace baton::node {

template <std::size_t count>
std::array<napi_value, count> arguments_of(napi_env env, napi_callback_info info) {
  std::array<napi_value, count> values{};
  std::size_t given = count;
  napi_get_cb_info(env, info, &given, values.data(), nullptr, nullptr);
  return values;
}

inline std::int64_t number_in(napi_env env, napi_value value) {
  std::int64_t number = 0;
  napi_get_value_int64(env, value, &number);
  return number;
}

inline std::string text_in(napi_env env, napi_value value) {
  std::size_t size = 0;
  napi_get_value_string_utf8(env, value, nullptr, 0, &size);
  std::string text(size, '\0');
  napi_get_value_string_utf8(env, value, text.data(), size + 1, nullptr);
  return text;
}

template <class Object>
Object& object_in(napi_env env, napi_value value) {
  void* object = nullptr;
  napi_get_value_external(env, value, &object);
  return *static_cast<Object*>(object);
}

inline napi_value number_value(napi_env env, auto number) {
  napi_value value = nullptr;
  napi_create_int64(env, static_cast<std::int64_t>(number), &value);
  return value;
}

inline napi_value text_value(napi_env env, std::string_view text) {
  napi_value value = nullptr;
  napi_create_string_utf8(env, text.data(), text.size(), &value);
  return value;
}

inline napi_value object_value(napi_env env, void* object) {
  napi_value value = nullptr;
  napi_create_external(env, object, nullptr, nullptr, &value);
  return value;
}

inline napi_value array_value(napi_env env, const std::vector<napi_value>& items) {
  napi_value array = nullptr;
  napi_create_array_with_length(env, items.size(), &array);
  for (std::uint32_t index = 0; index < items.size(); ++index)
    napi_set_element(env, array, index, items[index]);
  return array;
}

// An array with each field's name and value in turn.
class Fields {
 public:
  Fields(napi_env env, napi_value array) {
    std::uint32_t size = 0;
    napi_get_array_length(env, array, &size);
    texts_.reserve(size);
    for (std::uint32_t index = 0; index < size; ++index) {
      napi_value item = nullptr;
      napi_get_element(env, array, index, &item);
      const std::string& text = texts_.emplace_back(text_in(env, item));
      if (index % 2 == 1) fields_.push_back({texts_[index - 1].c_str(), text.data(), text.size()});
    }
  }
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;

  [[nodiscard]] const baton_field* data() const { return fields_.data(); }
  [[nodiscard]] std::size_t size() const { return fields_.size(); }

 private:
  std::vector<std::string> texts_;
  std::vector<baton_field> fields_;
};

// Gives [tag, code, name, value, name, value...], and frees the result. Null stands for a lack of memory.
inline napi_value take_result(napi_env env, baton_result* result) {
  if (result == nullptr)
    return array_value(env, {number_value(env, 0), text_value(env, baton_code_name(BATON_LIMIT_EXCEEDED))});
  std::vector<napi_value> items{number_value(env, baton_result_tag(result)),
                                text_value(env, baton_code_name(baton_result_code(result)))};
  std::size_t count = 0;
  const baton_field* fields = baton_result_fields(result, &count);
  for (std::size_t index = 0; index < count; ++index) {
    items.push_back(text_value(env, fields[index].name));
    items.push_back(text_value(env, {fields[index].value, fields[index].size}));
  }
  baton_result_free(result);
  return array_value(env, items);
}

}  // namespace baton::node
