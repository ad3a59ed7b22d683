#pragma once

#include <memory>

namespace baton::wire {

// A group of fields that most messages lack. It is encoded as the struct itself, but takes only a pointer's
// room until it is edited, so that a plain lock does not pay for it.
template <class Fields>
class Boxed {
 public:
  static constexpr const char* field_names = Fields::field_names;

  Boxed() = default;
  Boxed(Fields fields)  // NOLINT(google-explicit-constructor): it stands for the struct.
      : value_(std::make_unique<Fields>(std::move(fields))) {}
  Boxed(const Boxed& other) : value_(other ? std::make_unique<Fields>(*other) : nullptr) {}
  Boxed(Boxed&& other) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_ = std::move(other.value_);
    return *this;
  }
  ~Boxed() = default;

  explicit operator bool() const { return value_ != nullptr; }
  // Without a value, every field reads as zero.
  const Fields& operator*() const { return value_ ? *value_ : zeros(); }
  const Fields* operator->() const { return &**this; }
  Fields& edit() {
    if (!value_) value_ = std::make_unique<Fields>();
    return *value_;
  }

  auto fields() { return edit().fields(); }
  [[nodiscard]] auto fields() const { return (**this).fields(); }

 private:
  static const Fields& zeros() {
    static const Fields* const none = new Fields();  // Never destroyed, since threads may outlive main().
    return *none;
  }

  std::unique_ptr<Fields> value_;
};

}  // namespace baton::wire
