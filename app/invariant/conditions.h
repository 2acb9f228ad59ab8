#pragma once

// What a server must be for the promise to hold. Each check throws Refusal, with a message that completes "This server
// cannot be made invariant, because ...".

#include "invariant/operators/workshop.h"
#include <cstdlib>

namespace neartie::preload::invariant {

/// Writes a line into the server's log.
void say(const std::string& sentence);

/// Does the work, or ends the process with the status of Neartie's errors.
template <typename Work>
void orRefuse(Work work) noexcept try {
    work();
} catch (const std::exception& failure) {
    say(std::string("error: this server cannot be made invariant, because ") + failure.what() + ".");
    std::_Exit(2);
}

/// For the program that Neartie started, before it runs.
void checkProgram();
void checkVersion(const Ggml& ggml);
void checkBackend(std::string_view name);
/// For a server whose backends cannot be seen.
void checkNoDeviceIsLoaded();

/// How a node is to be computed.
enum class Treatment { ByGgml, Write, Product, Attention };

/// Knows which operators give a row the same bits in any step.
class OperatorCheck {
public:
    OperatorCheck(const Ggml& ggml, const Workshop& workshop) : m_ggml(ggml), m_workshop(workshop) {}

    void check(const Tensor& node);
    /// The node's operator must have been checked. Safe from any thread.
    Treatment treatmentOf(const Tensor& node) const { return m_operators.at(node.op).value_or(Treatment::ByGgml); }

private:
    void checkProduct(const Tensor& node) const;
    void checkAttention(const Tensor& node);

    const Ggml& m_ggml;
    const Workshop& m_workshop;
    std::array<std::optional<Treatment>, 256> m_operators; ///< By ggml's numbers.
    int m_softmax = -1;
    bool m_hasCachePerSlot = false;
};

} // namespace neartie::preload::invariant
