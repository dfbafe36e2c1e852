#pragma once

#include <stdexcept>

namespace ringscope {

/// A failure that the user reads. The message is one line: what failed, why, and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An option value that makes no sense. The command line exits with status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

/// The OpenCL driver failed. The pipeline that threw is unusable, and a new one may work.
class DeviceError : public Error {
public:
    using Error::Error;
};

}  // namespace ringscope
