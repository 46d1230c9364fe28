#pragma once

#include "device/device.hpp"
#include "request.hpp"

namespace tw::python {

/// Dense matrices on a device, of the size and layout of some in host memory.
class DeviceCopy {
 public:
  DeviceCopy(Device& device, const Matrices& like);

  Matrices matrices() const { return at(buffer_.get()); }
  void upload(Stream& stream, const Matrices& from) const;
  void download(Stream& stream, const Matrices& to) const;

 private:
  Matrices at(void* data) const;

  Matrices dense_;
  Index bytes_;
  Buffer buffer_;
};

}  // namespace tw::python
