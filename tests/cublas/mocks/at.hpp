#pragma once

#include <cstddef>

/// An address on the device, of whatever type a routine wants.
struct At {
  std::size_t address;
  template <class Element>
  operator Element*() const {
    return reinterpret_cast<Element*>(address);
  }
};
