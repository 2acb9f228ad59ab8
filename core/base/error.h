#pragma once

#include <stdexcept>

namespace neartie {

/// An operating error. Its message is for the user: the cause, then the next step.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown when a stop token ends the work. Stopping is not a failure, so this is not an Error.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "stopped"; }
};

} // namespace neartie
